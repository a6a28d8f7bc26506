//! Joins the built-in library's files into one text, without comments or needless spaces.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=library");
    let mut library = String::new();
    append(Path::new("library"), &mut library)?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("library.cl"), library.split_inclusive('\n').map(squeeze).collect::<String>())
}

/// Removes the spaces that part a name or a number from punctuation, and the break after a statement.
/// Those of a `#builtin` line have a meaning.
fn squeeze(line: &str) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || "_$.\"".contains(letter);
    let is_separator = |letter: char| "(){}[],;".contains(letter);
    let ends_statement = line.trim_end().ends_with([';', '{', '}']);
    let line = if ends_statement { line.trim_end() } else { line };
    line.split(' ').fold(String::new(), |mut text, word| {
        if let (Some(left), Some(right)) = (text.chars().last(), word.chars().next()) {
            let could_join = is_word(left) == is_word(right) && !is_separator(left) && !is_separator(right);
            // A sign after the letter of an exponent would continue a number.
            let could_be_exponent = "eEpP".contains(left) && "+-".contains(right);
            text.extend((could_join || could_be_exponent || line.starts_with('#')).then_some(' '));
        }
        text + word
    })
}

fn append(path: &Path, library: &mut String) -> io::Result<()> {
    if path.is_dir() {
        let mut children =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| append(child, library))?;
    } else if path.extension().is_some_and(|extension| extension == "cl") {
        for line in fs::read_to_string(path)?.lines() {
            let code = line.split_once("//").map_or(line, |(code, _)| code).trim();
            match code.strip_suffix('\\') {
                Some(continued) => library.push_str(continued),
                None if code.is_empty() => {}
                None => library.extend([code, "\n"]),
            }
        }
    }
    Ok(())
}
