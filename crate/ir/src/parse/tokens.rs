//! Cuts the IR's text into words, punctuation and line ends. A comment runs from `//` to the end of its line.

use crate::print::spelling;
use std::fmt::Debug;
use std::str::FromStr;

pub type Parsed<T> = Result<T, String>;

const PUNCTUATION: [char; 10] = ['(', ')', '{', '}', '[', ']', ',', ':', '=', '*'];
const LINE_END: &str = "\n";

#[derive(Default)]
pub struct Tokens<'a> {
    /// Each token has its line number. Every line, the last included, ends in a `LINE_END`.
    list: Vec<(&'a str, usize)>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut list = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let code = line.split_once("//").map_or(line, |(code, _)| code);
            for piece in code.split_whitespace().flat_map(|word| word.split_inclusive(PUNCTUATION)) {
                let (word, mark) = piece.split_at(piece.trim_end_matches(PUNCTUATION).len());
                list.extend(
                    [word, mark].into_iter().filter(|text| !text.is_empty()).map(|text| (text, number)),
                );
            }
            list.push((LINE_END, number));
        }
        Tokens { list, next: 0 }
    }

    /// The line of the next token.
    pub fn line(&self) -> usize {
        self.list.get(self.next).or(self.list.last()).map_or(1, |&(_, line)| line)
    }

    /// The next token, which is empty at the end of the text.
    pub fn peek(&self) -> &'a str {
        self.list.get(self.next).map_or("", |&(text, _)| text)
    }

    pub fn at_line_end(&self) -> bool {
        self.peek() == LINE_END
    }

    /// Takes the next token. It never moves past the end of a line, so that an error names the right one.
    pub fn take(&mut self) -> &'a str {
        let text = self.peek();
        self.next += usize::from(!self.at_line_end());
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.next += usize::from(found);
        found
    }

    /// Moves to the next token that is not a line end, and says whether there is one.
    pub fn skip_blank_lines(&mut self) -> bool {
        while self.eat(LINE_END) {}
        self.next < self.list.len()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("expected {what}, found the end of the text"),
            LINE_END => format!("expected {what}, found the end of the line"),
            found => format!("expected {what}, found `{found}`"),
        }
    }

    /// Takes the next token if `read` accepts it.
    pub fn word<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let value = read(self.peek()).ok_or_else(|| self.expected(what))?;
        self.take();
        Ok(value)
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.word("a number", |word| word.parse().ok())
    }

    pub fn one_of<T: Copy + Debug>(&mut self, choices: &[T]) -> Parsed<T> {
        let what = format!("one of {}", spelling(&choices));
        self.word(&what, |word| spelled(choices, word))
    }
}

/// Finds the choice that the printer writes as `word`.
pub fn spelled<T: Copy + Debug>(choices: &[T], word: &str) -> Option<T> {
    choices.iter().copied().find(|choice| spelling(choice) == word)
}
