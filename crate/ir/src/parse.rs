//! Reads the text that `print` writes, so that a test can state a pass's input and output as text.
//!
//! The text leaves some facts out. The types of variables, of `null` and of a function's results are inferred
//! from their uses. An object's storage follows from its declaration, as `docs/ir.md` describes. The last
//! function becomes the module's one kernel.
//!
//! The parser checks syntax only, so it can build IR that `verify` rejects.

mod infer;
mod operation;
mod tokens;

use crate::{
    Access, Addressing, Block, Format, Function, Inst, Kernel, Label, Module, Object, ObjectId, Op, Reg,
    Shape, Space, Span, Storage, Type, Value, ValueInfo, Values,
};
use rustc_hash::FxHashMap;
use std::str::FromStr;
use tokens::{Parsed, Tokens, spelled};

/// Constructs may nest this deep, which bounds the parser's recursion.
const MAX_DEPTH: usize = 1000;

const SPACES: [Space; 5] = [Space::Private, Space::Local, Space::Global, Space::Constant, Space::Generic];
const SCALAR_TYPES: [Type; 8] =
    [Type::Bool, Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

impl FromStr for Module {
    type Err = String;

    /// An error names the line of the first mistake.
    fn from_str(text: &str) -> Result<Module, String> {
        let mut parser = Parser { tokens: Tokens::new(text), ..Parser::default() };
        while parser.tokens.skip_blank_lines() {
            parser.function().map_err(|message| format!("line {}: {message}", parser.tokens.line()))?;
        }
        let mut module = parser.module;
        infer::complete(&mut module, &parser.callees)?;
        let kernel = module.functions.last().map(|(function, last)| Kernel {
            name: last.name.clone(),
            span: last.span,
            function,
            args: Vec::new(),
            required_local_size: None,
            allows_uneven_groups: false,
            attributes: String::new(),
            required_sub_group_size: None,
        });
        module.kernels.extend(kernel);
        Ok(module)
    }
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Tokens<'a>,
    module: Module,
    /// The name in each call. Until `infer` resolves it, a call's `FuncId` is an index into this list.
    callees: Vec<&'a str>,
    /// Functions that declare an object alike share it, unless it is private.
    shared_objects: FxHashMap<(&'a str, Space, u32), ObjectId>,
    function: Function,
    names: Names<'a>,
}

/// What each name means in the function being read. A register or label is created when first mentioned.
#[derive(Default)]
struct Names<'a> {
    regs: FxHashMap<&'a str, Reg>,
    labels: FxHashMap<&'a str, Label>,
    objects: FxHashMap<&'a str, ObjectId>,
}

impl<'a> Parser<'a> {
    /// function = "fn" name "(" definitions ")" "{" object* instruction* "}"
    fn function(&mut self) -> Parsed<()> {
        self.tokens.expect("fn")?;
        self.function = Function::new(self.tokens.take(), Span::default());
        self.names = Names::default();
        let params = self.parameters()?;
        self.tokens.expect("{")?;
        while self.tokens.skip_blank_lines() && self.tokens.peek().starts_with('@') {
            self.object_declaration()?;
        }
        self.function.body = Block { params, insts: self.instructions(0)?, ..Block::default() };
        self.module.functions.push(std::mem::take(&mut self.function));
        Ok(())
    }

    /// object = "@" name ":" space ("," number "bytes")?
    fn object_declaration(&mut self) -> Parsed<()> {
        let word = self.tokens.take();
        self.tokens.expect(":")?;
        let space = self.tokens.one_of(&SPACES)?;
        let mut size = 0;
        if self.tokens.eat(",") {
            size = self.tokens.number()?;
            self.tokens.expect("bytes")?;
        }
        let earlier = self.shared_objects.get(&(word, space, size)).filter(|_| space != Space::Private);
        let id = earlier.copied().unwrap_or_else(|| self.new_object(source_name(word), space, size));
        self.shared_objects.insert((word, space, size), id);
        self.names.objects.insert(word, id);
        Ok(())
    }

    fn new_object(&mut self, name: &str, space: Space, size: u32) -> ObjectId {
        let storage = match space {
            Space::Private | Space::Local => Storage::Variable,
            Space::Constant if size > 0 => {
                Storage::Table { bytes: vec![0; size as usize].into(), relocations: Vec::new() }
            }
            Space::Global | Space::Constant | Space::Generic => {
                let is_buffer = |object: &&Object| matches!(object.storage, Storage::Buffer { .. });
                let arg = self.module.objects.values().filter(is_buffer).count() as u32;
                Storage::Buffer { arg, memory: arg }
            }
        };
        let shape = Shape::Scalar { signed: false };
        self.module.objects.push(Object {
            name: name.into(),
            span: Span::default(),
            space,
            size,
            shape,
            storage,
        })
    }

    /// Reads instructions up to and including the `}` that ends their block.
    fn instructions(&mut self, depth: usize) -> Parsed<Vec<Inst>> {
        if depth > MAX_DEPTH {
            return Err(format!("constructs nest more than {MAX_DEPTH} deep"));
        }
        let mut insts = Vec::new();
        loop {
            self.tokens.skip_blank_lines();
            if self.tokens.eat("}") {
                return Ok(insts);
            }
            let mut inst = self.instruction()?;
            while inst.op.label().is_some() && !self.tokens.at_line_end() {
                let head = self.block_head()?;
                inst.blocks.push(Block { insts: self.instructions(depth + 1)?, ..head });
            }
            if !self.tokens.at_line_end() {
                return Err(self.tokens.expected("the end of the line"));
            }
            insts.push(inst);
        }
    }

    /// instruction = (definitions "=")? operation (access | operands)
    fn instruction(&mut self) -> Parsed<Inst> {
        let results = self.definitions()?;
        if !results.is_empty() {
            self.tokens.expect("=")?;
        }
        let mut op = self.operation()?;
        if let Op::Print(format) = op {
            let count = self.module.formats.len().max(usize::from(format as u16) + 1);
            self.module.formats.resize(count, Format { text: Vec::new(), args: Vec::new() });
        }
        let args = match op.access_mut() {
            Some(access) => self.access(access)?,
            None => self.operands()?,
        };
        Ok(Inst { op, args, results: results.into(), blocks: Vec::new(), span: Span::default() })
    }

    /// block-head = ("(" definitions ")" | "case" "[" numbers "]" | "default" | "else")? "{"
    fn block_head(&mut self) -> Parsed<Block> {
        let mut block = Block::default();
        if self.tokens.peek() == "(" {
            block.params = self.parameters()?;
        } else if self.tokens.eat("case") {
            self.tokens.expect("[")?;
            while !self.tokens.eat("]") {
                block.cases.push(self.tokens.number()?);
                self.tokens.eat(",");
            }
        } else if !self.tokens.eat("default") {
            self.tokens.eat("else");
        }
        self.tokens.expect("{")?;
        Ok(block)
    }

    /// access = "volatile"? "packed"? "speculable"? address ("," operand)* ("proved" | "if" operand)?
    ///
    /// Fills in `access`, and gives the operands in the order that `Op` describes.
    fn access(&mut self, access: &mut Access) -> Parsed<Values> {
        access.volatile = self.tokens.eat("volatile");
        access.packed = self.tokens.eat("packed");
        access.speculable = self.tokens.eat("speculable");
        let (addressing, address) = self.address()?;
        access.addressing = addressing;
        let mut args = Values::from_slice(&[address, Value::TRUE]);
        while self.tokens.eat(",") {
            args.push(self.operand()?);
        }
        if self.tokens.eat("if") {
            args[1] = self.operand()?;
            access.guarded = addressing != Addressing::Pointer;
        } else {
            access.guarded = self.tokens.eat("proved");
        }
        Ok(args)
    }

    /// address = "[" operand "]" | object "[" operand "*" stride ("+" offset)? "]"
    fn address(&mut self) -> Parsed<(Addressing, Value)> {
        let object = if self.tokens.peek() == "[" { None } else { Some(self.object()?) };
        self.tokens.expect("[")?;
        let operand = self.operand()?;
        let mut addressing = Addressing::Pointer;
        if let Some(object) = object {
            self.tokens.expect("*")?;
            let stride = self.tokens.number()?;
            let offset = if self.tokens.eat("+") { self.tokens.number()? } else { 0 };
            addressing = Addressing::Element { object, stride, offset };
        }
        self.tokens.expect("]")?;
        Ok((addressing, operand))
    }

    /// operands = (operand ("," operand)*)?
    fn operands(&mut self) -> Parsed<Values> {
        let mut args = Values::new();
        if self.tokens.at_line_end() || matches!(self.tokens.peek(), "{" | "(") {
            return Ok(args);
        }
        loop {
            args.push(self.operand()?);
            if !self.tokens.eat(",") {
                return Ok(args);
            }
        }
    }

    /// operand = register | "generic"? object (("+" | "-") number)? | "true" | "false" | "null" | number ("_" type)?
    fn operand(&mut self) -> Parsed<Value> {
        let is_generic = self.tokens.eat("generic");
        match self.tokens.peek().chars().next() {
            Some('%') => Ok(self.reg().into()),
            Some('@') => {
                let word = self.tokens.take();
                let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
                let object = self.object_called(name)?;
                let offset = if offset.is_empty() { Ok(0) } else { offset.parse() };
                let offset = offset.map_err(|_| format!("`{word}` has no valid offset"))?;
                let space = if is_generic { Space::Generic } else { self.module.objects[object].space };
                Ok(Value::Address { object, space, offset })
            }
            _ => self.tokens.word("an operand", constant),
        }
    }

    fn parameters(&mut self) -> Parsed<Vec<Reg>> {
        self.tokens.expect("(")?;
        let regs = self.definitions()?;
        self.tokens.expect(")")?;
        Ok(regs)
    }

    /// definitions = (register ":" type ("," register ":" type)*)?
    fn definitions(&mut self) -> Parsed<Vec<Reg>> {
        let mut regs = Vec::new();
        while self.tokens.peek().starts_with('%') {
            let reg = self.reg();
            self.tokens.expect(":")?;
            self.function.regs[reg].ty = self.ty()?;
            regs.push(reg);
            self.tokens.eat(",");
        }
        Ok(regs)
    }

    /// type = scalar-type | space "*"
    fn ty(&mut self) -> Parsed<Type> {
        let Ok(space) = self.tokens.one_of(&SPACES) else { return self.tokens.one_of(&SCALAR_TYPES) };
        self.tokens.expect("*")?;
        Ok(Type::Ptr(space))
    }

    fn reg(&mut self) -> Reg {
        let word = self.tokens.take();
        let name = source_name(word);
        let is_numbered = name.bytes().all(|byte| byte.is_ascii_digit());
        let info =
            if is_numbered { ValueInfo::unnamed(Type::I32) } else { ValueInfo::named(Type::I32, name) };
        *self.names.regs.entry(word).or_insert_with(|| self.function.regs.push(info))
    }

    fn label_called(&mut self, word: &'a str) -> Label {
        *self.names.labels.entry(word).or_insert_with(|| self.function.label())
    }

    fn object(&mut self) -> Parsed<ObjectId> {
        let word = self.tokens.take();
        self.object_called(word)
    }

    fn object_called(&self, word: &str) -> Parsed<ObjectId> {
        self.names.objects.get(word).copied().ok_or_else(|| format!("the object `{word}` is not declared"))
    }
}

/// Strips the sigil, and the number that tells namesakes apart: `%i.3` gives `i`.
fn source_name(word: &str) -> &str {
    word[1..].rsplit_once('.').map_or(&word[1..], |(name, _)| name)
}

/// A number with no suffix is an `i32` if it is written as an integer, and otherwise an `f32`.
fn constant(word: &str) -> Option<Value> {
    let (digits, ty) = match word.split_once('_') {
        Some((digits, suffix)) => (digits, spelled(&SCALAR_TYPES, suffix)?),
        None if word == "null" => return Some(infer::UNTYPED_NULL),
        None if word == "true" || word == "false" => return Some(Value::bool(word == "true")),
        None if word.parse::<i128>().is_ok() => (word, Type::I32),
        None => (word, Type::F32),
    };
    Some(match ty {
        Type::F32 => Value::Const(ty, digits.parse::<f32>().ok()?.to_bits().into()),
        Type::F16 | Type::F64 => Value::float(ty, digits.parse().ok()?),
        _ => Value::of(ty, digits.parse::<i128>().ok()? as u64),
    })
}
