//! Lays out the uniform buffer: arguments passed by value, buffer sizes and the rest of what changes from launch
//! to launch. Only what the shader reads is in it.

use super::expr::{Expr, Scalar};
use super::names::Names;
use crate::{Content, Field, Source};
use std::collections::BTreeMap;
use webcl_ir::{ArgumentKind, Input, Kernel, Type};

pub const VARIABLE: &str = "args";
pub const STRUCT: &str = "Args";
pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

struct Member {
    name: String,
    scalar: Scalar,
    words: u32,
}

#[derive(Default)]
pub struct Inputs {
    /// An argument passed by value is under the key of its first word.
    members: BTreeMap<Input, Member>,
    fields: Vec<Field>,
    size: u32,
}

/// Returns the input that stands for all of an argument.
pub fn whole(arg: u32) -> Input {
    Input::Word { arg, word: 0, ty: Type::I32 }
}

fn key(input: Input) -> Input {
    if let Input::Word { arg, .. } = input { whole(arg) } else { input }
}

impl Inputs {
    pub fn new(kernel: &Kernel, used: impl IntoIterator<Item = Input>) -> Inputs {
        let mut inputs = Inputs::default();
        let mut names = Names::default();
        // A helper function reads this member by its name, so no argument may take that.
        let zero = names.unique(&describe(kernel, Input::Zero).0);
        // The members are laid out in the order of their keys, once all are known.
        for input in used {
            inputs.members.insert(key(input), Member { name: String::new(), scalar: Scalar::U32, words: 0 });
        }
        for (&input, member) in &mut inputs.members {
            let (name, source) = describe(kernel, input);
            let (scalar, words) = match source {
                Some(Source::Value { arg, size }) => match kernel.args[arg as usize].kind {
                    ArgumentKind::Value(number) if number.ty.bytes() == 4 => {
                        (Scalar::new(number.ty, number.signed), size / 4)
                    }
                    // Its words are chosen at run time, so it is always an array.
                    ArgumentKind::Record { .. } => (Scalar::U32, size.div_ceil(4).max(5).next_multiple_of(4)),
                    _ => (Scalar::U32, size.div_ceil(4)),
                },
                _ => (Scalar::U32, 1),
            };
            let offset = inputs.size.next_multiple_of(4 * words.min(4));
            inputs.size = offset + 4 * words;
            inputs.fields.extend(source.map(|source| Field { offset, source, input }));
            let name = if input == Input::Zero { zero.clone() } else { names.unique(&name) };
            *member = Member { name, scalar, words };
        }
        inputs
    }

    pub fn read(&self, input: Input) -> Expr {
        let Member { name, scalar, words } = &self.members[&key(input)];
        let word = if let Input::Word { word, .. } = input { word as usize } else { 0 };
        let part = match words {
            1 => String::new(),
            ..=4 => format!(".{}", COMPONENTS[word]),
            _ => format!("[{}].{}", word / 4, COMPONENTS[word % 4]),
        };
        Expr::atom(format!("{VARIABLE}.{name}{part}"), *scalar)
    }

    /// Returns the array that holds a struct argument, four words to an element.
    pub fn record(&self, arg: u32) -> String {
        format!("{VARIABLE}.{}", self.members[&whole(arg)].name)
    }

    /// Returns the declaration of the struct and its description, or `None` if there are no inputs.
    pub fn declare(&self) -> Option<(String, Content)> {
        let member = |Member { name, scalar, words }: &Member| match words {
            ..=4 => format!("    {name}: {},\n", scalar.times(*words)),
            _ => format!("    {name}: array<{}, {}>,\n", scalar.times(4), words / 4),
        };
        let text =
            format!("struct {STRUCT} {{\n{}}}\n", self.members.values().map(member).collect::<String>());
        (self.size > 0).then(|| {
            (text, Content::Inputs { size: self.size.next_multiple_of(16), fields: self.fields.clone() })
        })
    }
}

/// Returns a member's name, and what the host puts in it.
fn describe(kernel: &Kernel, input: Input) -> (String, Option<Source>) {
    let of = |arg: u32, suffix: &str| format!("{}{suffix}", kernel.args[arg as usize].name);
    let along = |what: &str, dimension: u8| format!("{what}_{}", COMPONENTS[usize::from(dimension)]);
    let (name, source) = match input {
        Input::Word { arg, .. } => {
            let size = match kernel.args[arg as usize].kind {
                ArgumentKind::Value(number) => number.size(),
                ArgumentKind::Record { size, .. } => size,
                _ => 4,
            };
            (of(arg, ""), Source::Value { arg, size })
        }
        Input::Size { arg } => (of(arg, "_bytes"), Source::Size { arg }),
        Input::Offset { arg } => (of(arg, "_offset"), Source::Offset { arg }),
        Input::Image { arg, field } => {
            (of(arg, &format!("_{field:?}").to_ascii_lowercase()), Source::Image { arg, field })
        }
        Input::FirstGroup(dimension) => (along("first_group", dimension), Source::FirstGroup { dimension }),
        Input::GroupCount(dimension) => (along("group_count", dimension), Source::GroupCount { dimension }),
        Input::GlobalOffset(dimension) => {
            (along("global_offset", dimension), Source::GlobalOffset { dimension })
        }
        Input::GlobalSize(dimension) => (along("global_size", dimension), Source::GlobalSize { dimension }),
        Input::DispatchWidth => ("dispatch_width".into(), Source::DispatchWidth),
        Input::WorkDim => ("work_dim".into(), Source::WorkDim),
        Input::PrintSize => ("printf_bytes".into(), Source::PrintfSize),
        Input::Meter(meter) => (format!("{meter:?}").to_ascii_lowercase(), Source::Meter { meter }),
        Input::Zero => return ("zero".into(), None),
    };
    (name, Some(source))
}
