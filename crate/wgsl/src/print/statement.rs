//! Lays WGSL statements out as text.

use webcl_ir::Span;

pub struct Statement {
    form: Form,
    /// The statement came from this source.
    pub span: Option<Span>,
}

enum Form {
    Line(String),
    /// Each block has a heading, and starts on the line where the previous one ends.
    Blocks(Vec<(String, Vec<Statement>)>),
}

#[derive(Default)]
pub struct Text {
    pub text: String,
    /// This many lines have ended.
    pub lines: u32,
    pub spans: Vec<(u32, Span)>,
}

impl Text {
    pub fn end_line(&mut self) {
        self.text.push('\n');
        self.lines += 1;
    }
}

impl Statement {
    pub fn line(line: String) -> Statement {
        Statement { form: Form::Line(line), span: None }
    }

    pub fn block(heading: impl Into<String>, body: Vec<Statement>) -> Statement {
        Statement { form: Form::Blocks(vec![(heading.into(), body)]), span: None }
    }

    /// Builds an `if`. An `else` that holds only another `if` becomes an `else if`.
    pub fn conditional(condition: &str, yes: Vec<Statement>, mut no: Vec<Statement>) -> Statement {
        let mut blocks = vec![(format!("if {condition}"), yes)];
        match &mut no[..] {
            [] => {}
            [Statement { form: Form::Blocks(chain), .. }] if chain[0].0.starts_with("if ") => {
                chain[0].0.insert_str(0, "else ");
                blocks.append(chain);
            }
            _ => blocks.push(("else".into(), no)),
        }
        Statement { form: Form::Blocks(blocks), span: None }
    }

    /// Returns how deep this nests as Tint counts: a statement and its block are a level each.
    pub fn depth(&self) -> usize {
        let Form::Blocks(blocks) = &self.form else { return 1 };
        blocks.iter().flat_map(|block| &block.1).map(Statement::depth).max().unwrap_or(0) + 2
    }

    pub fn write(&self, out: &mut Text, indent: usize) {
        let margin = "    ".repeat(indent);
        out.text.push_str(&margin);
        out.spans.extend(self.span.map(|span| (out.lines, span)));
        match &self.form {
            Form::Line(line) => out.text.push_str(line),
            Form::Blocks(blocks) => {
                for (at, (heading, body)) in blocks.iter().enumerate() {
                    out.text.extend([if at > 0 { " " } else { "" }, heading, " {"]);
                    out.lines += heading.matches('\n').count() as u32;
                    match (&body[..], blocks.len()) {
                        ([Statement { form: Form::Line(only), .. }], 1)
                            if !heading.contains("fn ") && heading.len() + only.len() < 90 =>
                        {
                            out.text.extend([" ", only, " "]);
                        }
                        _ => {
                            out.end_line();
                            body.iter().for_each(|inner| inner.write(out, indent + 1));
                            out.text.push_str(&margin);
                        }
                    }
                    out.text.push('}');
                }
            }
        }
        out.end_line();
    }
}
