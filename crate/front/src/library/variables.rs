//! Binds the variables of a `#builtin` line, which turn one template into many overloads.

/// Each row has a scalar type, its width in bits, its least value and its greatest.
const SCALARS: [[&str; 4]; 11] = [
    ["char", "8", "CHAR_MIN", "CHAR_MAX"],
    ["uchar", "8", "0", "UCHAR_MAX"],
    ["short", "16", "SHRT_MIN", "SHRT_MAX"],
    ["ushort", "16", "0", "USHRT_MAX"],
    ["int", "32", "INT_MIN", "INT_MAX"],
    ["uint", "32", "0", "UINT_MAX"],
    ["long", "64", "LONG_MIN", "LONG_MAX"],
    ["ulong", "64", "0", "ULONG_MAX"],
    ["half", "16", "-HALF_MAX", "HALF_MAX"],
    ["float", "32", "-FLT_MAX", "FLT_MAX"],
    ["double", "64", "-DBL_MAX", "DBL_MAX"],
];

/// The word `@floats` stands for these declarations.
const FLOATS: &str = "T:U:I=float:uint:int,double:ulong:long BITS=32/64 FRACTION=23/52 BIAS=127/1023 \
                      SIGN=0x80000000u/0x8000000000000000ul FAST=__fast_math()/0";

/// Returns the values that an item of a list stands for.
fn members(item: &str) -> &str {
    match item {
        "@signed" => "char,short,int,long",
        "@unsigned" => "uchar,ushort,uint,ulong",
        "@integer" => "char,uchar,short,ushort,int,uint,long,ulong",
        "@real" => "float,double,half",
        "@atomics" => "atomic:int,atomic:uint,atom:int,atom:uint,atom:long,atom:ulong",
        "@atomic_values" => "int,uint,long,ulong,float,double",
        "@vector" => "2,3,4,8,16",
        "@scans" => "reduce,scan_inclusive,scan_exclusive",
        "@rounding" => ",_rte,_rtz,_rtp,_rtn",
        _ => item,
    }
}

/// Returns the atomic functions that change a value of this type and give the old one.
fn updates(ty: Option<&str>) -> &'static str {
    match ty {
        Some("float" | "double") => "exchange,fetch_add,fetch_sub,fetch_min,fetch_max",
        _ => "exchange,fetch_add,fetch_sub,fetch_min,fetch_max,fetch_or,fetch_xor,fetch_and",
    }
}

/// The bindings hold one value for each variable.
#[derive(Clone, Default)]
pub struct Bindings(Vec<(&'static str, &'static str)>);

impl Bindings {
    pub fn get(&self, variable: &str) -> Option<&'static str> {
        self.0.iter().find(|(name, _)| *name == variable).map(|(_, value)| *value)
    }

    /// Replaces each `$X` in a name. A 1 is left out, so that `$T$N` can be a scalar type.
    pub fn paste(&self, name: &str) -> String {
        let mut parts = name.split('$');
        let mut pasted = parts.next().unwrap_or_default().to_owned();
        for (variable, rest) in parts.map(split_variable) {
            pasted.extend([in_name(self.get(variable).unwrap_or(variable)), rest]);
        }
        pasted
    }

    /// Returns the value of a property such as `unsigned(T)`, or of a pair `for float/for double`.
    fn property(&self, text: &'static str) -> Option<&'static str> {
        if let Some((for_float, for_double)) = text.split_once('/') {
            return Some(if self.get("T")? == "float" { for_float } else { for_double });
        }
        let (property, variable) = text.strip_suffix(')')?.split_once('(')?;
        let ty = self.get(variable)?;
        let [_, bits, min, max] = *SCALARS.iter().find(|row| row[0] == ty)?;
        let signed = SCALARS.iter().position(|row| row[1] == bits)?;
        match property {
            "bits" => Some(bits),
            "min" => Some(min),
            "max" => Some(max),
            "signed" => Some(SCALARS[signed][0]),
            "unsigned" => Some(SCALARS[signed + 1][0]),
            "wider" => Some(SCALARS[signed + 2 + usize::from(min == "0")][0]),
            _ => None,
        }
    }
}

fn in_name(value: &str) -> &str {
    if value == "1" { "" } else { value }
}

/// Splits what follows a `$` into the variable and the rest.
fn split_variable(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(text.len()))
}

/// Returns every way to bind the variables in `words` so that the name `pattern` becomes `wanted`.
pub fn choices(words: &'static str, pattern: &str, wanted: &str) -> Vec<Bindings> {
    let is_in_pattern = |variable| pattern.split('$').skip(1).any(|part| split_variable(part).0 == variable);
    let mut choices = vec![Bindings::default()];
    let words = words.split(' ').flat_map(|word| if word == "@floats" { FLOATS } else { word }.split(' '));
    let declarations = words.filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase()));
    for (variables, list) in declarations.filter_map(|word| word.split_once('=')) {
        let mut extended = Vec::new();
        for earlier in &choices {
            let list = if list == "updates(T)" { updates(earlier.get("T")) } else { list };
            for values in list.split(',').flat_map(|item| members(item).split(',')) {
                let values = values.split(':').map(|value| earlier.property(value).unwrap_or(value));
                let added = variables.split(':').zip(values);
                // Most of the product is ruled out here, before it is built.
                if added.clone().all(|(name, value)| wanted.contains(in_name(value)) || !is_in_pattern(name))
                {
                    extended.push(Bindings(earlier.0.iter().copied().chain(added).collect()));
                }
            }
        }
        choices = extended;
    }
    choices.retain(|bindings| bindings.paste(pattern) == wanted);
    choices
}
