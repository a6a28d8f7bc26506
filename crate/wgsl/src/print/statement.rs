//! WGSL statements, and their layout as text.

pub enum Statement {
    Line(String),
    /// Blocks with their headings, each starting on the line where the last one ends.
    Blocks(Vec<(String, Vec<Statement>)>),
}

impl Statement {
    pub fn block(heading: impl Into<String>, body: Vec<Statement>) -> Statement {
        Statement::Blocks(vec![(heading.into(), body)])
    }

    /// An `else` that holds only another `if` is joined with it.
    pub fn conditional(condition: &str, yes: Vec<Statement>, mut no: Vec<Statement>) -> Statement {
        let mut blocks = vec![(format!("if {condition}"), yes)];
        match &mut no[..] {
            [] => {}
            [Statement::Blocks(chain)] if chain[0].0.starts_with("if ") => {
                chain[0].0.insert_str(0, "else ");
                blocks.append(chain);
            }
            _ => blocks.push(("else".into(), no)),
        }
        Statement::Blocks(blocks)
    }

    /// How deep this nests as Tint counts: a statement and its block are a level each.
    pub fn depth(&self) -> usize {
        let Statement::Blocks(blocks) = self else { return 1 };
        blocks.iter().flat_map(|block| &block.1).map(Statement::depth).max().unwrap_or(0) + 2
    }

    pub fn write(&self, text: &mut String, indent: usize) {
        let margin = "    ".repeat(indent);
        text.push_str(&margin);
        match self {
            Statement::Line(line) => text.push_str(line),
            Statement::Blocks(blocks) => {
                for (at, (heading, body)) in blocks.iter().enumerate() {
                    text.extend([if at > 0 { " " } else { "" }, heading, " {"]);
                    match (&body[..], blocks.len()) {
                        ([Statement::Line(only)], 1)
                            if !heading.contains("fn ") && heading.len() + only.len() < 90 =>
                        {
                            text.extend([" ", only, " "]);
                        }
                        _ => {
                            text.push('\n');
                            body.iter().for_each(|inner| inner.write(text, indent + 1));
                            text.push_str(&margin);
                        }
                    }
                    text.push('}');
                }
            }
        }
        text.push('\n');
    }
}
