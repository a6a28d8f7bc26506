//! Checks what may be declared where (OpenCL 1.2, 6.5 and 6.9), and gives variables their first values.

use super::{CalleeId, Checker};
use crate::rule::{self, Rule};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Scalar, Type, space_name};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use webcl_ir::order::sort_by_number;
use webcl_ir::{
    Argument, ArgumentKind, ImageAccess, Kernel, Object, ObjectId, Op, Qualifiers, Relocation, Space, Span,
    Storage, Value,
};

/// All strings, `__constant` variables and global ones together take at most this many bytes, since the compiler
/// holds them.
const MAX_TABLE_BYTES: usize = 64 << 20;

/// This holds the bytes of a `__constant` object while it is filled, and the target of each pointer among
/// them.
struct Table {
    bytes: Vec<u8>,
    pointers: FxHashMap<u32, (ObjectId, i32)>,
}

/// An initialiser is flattened to a list of these. Each is a converted value and its offset in the object.
#[derive(Clone, Copy)]
pub struct InitValue {
    pub offset: u32,
    pub ty: Type,
    pub value: ExprId,
}

pub struct Parameter {
    /// The name is empty if the parameter has none.
    pub name: Rc<str>,
    pub ty: Type,
    /// This is the `typedef` name that its specifiers use, if any.
    pub type_name: Option<Rc<str>>,
    /// This is the tag of the enum that its specifiers name, if any.
    pub enum_name: Option<Rc<str>>,
    pub span: Span,
}

impl Checker<'_> {
    /// Returns whether `ty` may be used as `role`. An image, a sampler or (unless `events`) an event may not,
    /// and is reported.
    pub fn allow_opaque(&mut self, ty: Type, role: &str, events: bool, span: Span) -> bool {
        let ty = self.types.innermost(ty);
        let rule = match ty.kind {
            Kind::Image(..) => rule::IMAGE,
            Kind::Sampler => rule::SAMPLER,
            Kind::Event if !events => rule::EVENT,
            _ => return true,
        };
        self.type_error(rule, span, &format!("{{}} cannot be {role}"), &[ty]);
        false
    }

    /// Returns the type of a variable, or the error type if it cannot be declared here. `outermost` is set in
    /// the outermost block of a function.
    pub fn variable_type(&mut self, mut ty: Type, outermost: bool, is_static: bool, span: Span) -> Type {
        let function = self.context.function.map(|id| &self.callees[id.0]);
        let in_function = function.is_some();
        let in_kernel = function.is_some_and(|callee| callee.is_kernel);
        let (rule, message): (&Rule, String) = match (self.types.innermost(ty).kind, ty.space) {
            (Kind::Error, _) => return Type::ERROR,
            (_, Some(Space::Generic)) => {
                self.error(rule::ADDRESS_SPACE, span, "only what a pointer points to can be `__generic`");
                return Type::ERROR;
            }
            (Kind::Image(..), _) => (rule::IMAGE, "an image can only be a parameter".into()),
            (Kind::Event, _) if !in_function => (rule::EVENT, "`event_t` cannot be at program scope".into()),
            (Kind::Event, _) if ty.space() != Space::Private => {
                (rule::EVENT, "`event_t` must be private".into())
            }
            (Kind::Sampler, Some(space @ (Space::Local | Space::Global))) => {
                (rule::SAMPLER, format!("a sampler cannot be `{}`", space_name(space)))
            }
            (Kind::Sampler, None) if !in_function && !ty.is_const => {
                (rule::SAMPLER, "a sampler at program scope must be `const` or `__constant`".into())
            }
            (Kind::Sampler, _) => {
                ty.space = if in_function { ty.space } else { Some(Space::Constant) };
                return Type { is_const: true, ..ty };
            }
            (Kind::Event, _) if is_static => (rule::EVENT, "`event_t` cannot be `static`".into()),
            (_, None | Some(Space::Global)) if self.dialect.is_after_1_2 && (is_static || !in_function) => {
                self.require_extension(ty, span);
                return Type { space: Some(Space::Global), ..ty };
            }
            (_, space) if !in_function && space != Some(Space::Constant) => {
                let message =
                    "a variable at program scope must be `__constant`, or from OpenCL C 2.0 on `__global`";
                (rule::ADDRESS_SPACE, message.into())
            }
            (_, Some(Space::Global)) => (
                rule::ADDRESS_SPACE,
                "only a `static` variable of OpenCL C 2.0 can be `__global` here".into(),
            ),
            (_, Some(Space::Constant)) if is_static => {
                self.require_extension(ty, span);
                return ty;
            }
            (_, Some(space @ (Space::Local | Space::Constant)))
                if in_function && !(in_kernel && outermost) && !self.dialect.is_library =>
            {
                let name = space_name(space);
                (rule::ADDRESS_SPACE, format!("a `{name}` variable must be in a kernel's outermost block"))
            }
            _ => {
                self.require_extension(ty, span);
                return ty;
            }
        };
        self.error(rule, span, message);
        // The declaration is wrong, but its uses can still be checked.
        Type { space: ty.space.or((!in_function).then_some(Space::Constant)), ..ty }
    }

    /// Gives an object the size of its type, which its initialiser may have completed.
    pub fn resize(&mut self, object: ObjectId, ty: Type) {
        let object = &mut self.module.objects[object];
        object.size = self.types.size(ty).max(1);
        object.shape = self.types.shape(ty);
    }

    /// Builds the expression that runs when the declaration of a private object is reached.
    pub fn initialize(
        &mut self,
        object: ObjectId,
        ty: Type,
        inits: Option<&[InitValue]>,
        span: Span,
    ) -> ExprId {
        let mut effects = vec![self.node(ExprKind::Apply(Op::Declare(object)), &[], Type::VOID, span)];
        if let Some(inits) = inits {
            self.record_constant(object, ty, inits);
            // The object needs no clearing if the values follow each other from its start to its end.
            let follow =
                |end: u32, init: &InitValue| (init.offset == end).then(|| end + self.types.size(init.ty));
            let is_covered = inits.iter().try_fold(0, follow) == Some(self.types.size(ty));
            if !is_covered {
                effects.push(self.node(ExprKind::Apply(Op::Zero(object)), &[], Type::VOID, span));
            }
            let whole = self.variable(object, ty, span);
            for init in inits {
                let span = if inits.len() == 1 { span } else { self[init.value].span };
                let lvalue = self.part(whole, init.ty.with_qualifiers_of(ty), init.offset, span);
                effects.push(self.store(lvalue, init.value, span));
            }
        }
        self.node(ExprKind::Sequence, &effects, Type::VOID, span)
    }

    /// Notes the value of a variable that can never change, so that reading it is a constant.
    fn record_constant(&mut self, object: ObjectId, ty: Type, inits: &[InitValue]) {
        let is_fixed =
            (ty.is_const || ty.space() == Space::Constant) && !ty.is_volatile && !ty.is_aggregate();
        if is_fixed
            && let [init] = inits
            && let Some(values) = self.values(init.value)
        {
            self.constants.insert(object, (self.types.ir_type(ty), values.into()));
        }
    }

    /// Counts bytes of constant data. Once there are too many, it reports an error and returns false.
    pub fn reserve(&mut self, bytes: usize, span: Span) -> bool {
        self.table_bytes = self.table_bytes.saturating_add(bytes);
        if self.table_bytes > MAX_TABLE_BYTES {
            let message = format!(
                "strings and variables at program scope take more than {} MiB",
                MAX_TABLE_BYTES >> 20
            );
            self.error(rule::LIMIT, span, message);
            self.give_up();
        }
        self.table_bytes <= MAX_TABLE_BYTES
    }

    /// Gives a `__constant` or global object its first bytes.
    pub fn fill_table(&mut self, object: ObjectId, ty: Type, inits: &[InitValue]) {
        let Object { size, span, .. } = self.module.objects[object];
        let written =
            inits.iter().fold(0usize, |sum, init| sum.saturating_add(self.types.size(init.ty) as usize));
        if !self.reserve(written.max(size as usize), span) {
            return;
        }
        self.record_constant(object, ty, inits);
        let mut table = Table { bytes: vec![0; size as usize], pointers: FxHashMap::default() };
        for init in inits {
            if self.write_init_value(init, &mut table).is_none() && !self[init.value].ty.is_error() {
                let message = format!("a `{}` variable needs a constant value", space_name(ty.space()));
                self.error(rule::NOT_CONSTANT, self[init.value].span, message);
            }
        }
        let mut relocations: Vec<_> = table
            .pointers
            .into_iter()
            .map(|(at, (object, offset))| Relocation { at, object, offset })
            .collect();
        sort_by_number(&mut relocations, |relocation| relocation.at.into());
        let bytes = table.bytes.into();
        let is_fixed = ty.space() == Space::Constant || ty.is_const;
        self.module.objects[object].storage = if is_fixed {
            Storage::Table { bytes, relocations }
        } else {
            Storage::Persistent { bytes, relocations }
        };
    }

    /// Writes one value into the object's bytes. Returns `None` if the value is not constant.
    fn write_init_value(&self, init: &InitValue, table: &mut Table) -> Option<()> {
        let size = self.types.size(init.ty);
        let room = table.bytes.get_mut(init.offset as usize..)?.get_mut(..size as usize)?;
        if !table.pointers.is_empty() {
            for at in init.offset..init.offset + size {
                table.pointers.remove(&at);
            }
        }
        if init.ty.is_aggregate() {
            let (source, from) = self.location(init.value)?;
            if self.externs.contains_key(&source) {
                return None;
            }
            let Storage::Table { bytes, relocations } = &self.module.objects[source].storage else {
                return None;
            };
            let from = u32::try_from(from).ok()?;
            room.copy_from_slice(bytes.get(from as usize..)?.get(..room.len())?);
            let later = relocations[relocations.partition_point(|each| each.at < from)..].iter();
            for each in later.take_while(|each| each.at - from < size) {
                table.pointers.insert(each.at - from + init.offset, (each.object, each.offset));
            }
            return Some(());
        }
        let width = self.types.ir_type(init.ty).bytes() as usize;
        for (&value, component) in self.values(init.value)?.iter().zip(room.chunks_mut(width)) {
            component.copy_from_slice(&value.bits().unwrap_or(0).to_le_bytes()[..width]);
            match value {
                Value::Address { object, offset, .. }
                    if matches!(self.module.objects[object].space, Space::Constant | Space::Global) =>
                {
                    table.pointers.insert(init.offset, (object, offset));
                }
                Value::Const(..) => {}
                _ => return None,
            }
        }
        Some(())
    }

    /// Adds a kernel's signature to the module.
    pub fn add_kernel(&mut self, id: CalleeId, parameters: &[Parameter], span: Span) {
        let args = parameters.iter().filter_map(|parameter| self.argument(parameter)).collect();
        let function = self.function(id);
        let callee = &self.callees[id.0];
        let name = callee.name.to_string();
        let required_local_size = callee.required_local_size;
        let attributes = callee.attributes.join(" ");
        let required_sub_group_size = callee.required_sub_group_size;
        self.module.kernels.push(Kernel {
            name,
            span,
            function,
            args,
            required_local_size,
            allows_uneven_groups: self.dialect.is_after_1_2 && !self.options.uniform_groups,
            required_sub_group_size,
            attributes,
        });
    }

    fn argument(&mut self, parameter: &Parameter) -> Option<Argument> {
        let ty = parameter.ty;
        let span = parameter.span;
        let shown = self.types.pointee(ty).unwrap_or(ty);
        let kind = match self.argument_kind(ty) {
            Ok(kind) => kind,
            Err((rule, message, about)) => {
                self.type_error(rule, span, message, &[about]);
                return None;
            }
        };
        if ty.is_record() {
            self.not_in_webcl(span, "a struct or union as a kernel's argument");
        }
        let type_name = match (&parameter.type_name, shown.kind) {
            (Some(name), _) => name.to_string(),
            (_, Kind::Image(kind, _)) => self.types.show(Type::of(Kind::Image(kind, None))),
            _ => self.types.show(shown),
        };
        let base_name = parameter.enum_name.as_ref().map_or(type_name.clone(), |name| format!("enum {name}"));
        let target = self.types.pointee(ty);
        Some(Argument {
            name: parameter.name.to_string(),
            type_name,
            full_type_name: base_name + if target.is_some() { "*" } else { "" },
            qualifiers: Qualifiers {
                is_const: matches!(kind, ArgumentKind::Pointer { is_const: true, .. }),
                is_restrict: ty.is_restrict,
                is_volatile: target.is_some_and(|target| target.is_volatile),
            },
            span,
            kind,
            shape: self.types.shape(shown),
        })
    }

    fn argument_kind(&self, ty: Type) -> Result<ArgumentKind, (&'static Rule, &'static str, Type)> {
        const UNSIZED: &str = "a kernel's argument cannot be `bool`, `size_t` or a pointer-sized integer";
        if let Some(target) = self.types.pointee(ty) {
            if matches!(target.space(), Space::Private | Space::Generic) {
                let message = "a kernel's {} must point to `__global`, `__constant` or `__local` memory";
                return Err((rule::KERNEL_POINTER, message, if target.is_error() { target } else { ty }));
            }
            if target.is_pointer() {
                return Err((
                    rule::KERNEL_POINTER,
                    "a kernel cannot take {}: a pointer to a pointer needs shared virtual memory, which is not supported",
                    ty,
                ));
            }
            return Ok(ArgumentKind::Pointer {
                space: target.space(),
                element: target.ir_number(),
                element_size: self.types.size(target).max(1),
                is_const: target.is_const || target.space() == Space::Constant,
            });
        }
        match (ty.kind, ty.ir_number()) {
            (Kind::Number(Scalar::Bool, _), _) => Err((rule::KERNEL_ARGUMENT, UNSIZED, ty)),
            _ if ty.pointer_sized => Err((rule::KERNEL_ARGUMENT, UNSIZED, ty)),
            (_, Some(number)) => Ok(ArgumentKind::Value(number)),
            (Kind::Record(id), _) => match self.types[id].host_incompatible {
                Some(_) => {
                    let message = "a kernel cannot take {}, which holds a pointer, `bool` or `size_t`";
                    Err((rule::KERNEL_ARGUMENT, message, ty))
                }
                None => {
                    Ok(ArgumentKind::Record { size: self.types.size(ty).max(1), shape: self.types.shape(ty) })
                }
            },
            (Kind::Image(kind, access), _) => {
                Ok(ArgumentKind::Image { kind, access: access.unwrap_or(ImageAccess::ReadOnly) })
            }
            (Kind::Sampler, _) => Ok(ArgumentKind::Sampler),
            (Kind::Event, _) => Err((rule::EVENT, "a kernel cannot take {}", ty)),
            _ => Err((rule::KERNEL_ARGUMENT, "a kernel cannot take {}", ty)),
        }
    }
}
