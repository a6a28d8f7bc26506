//! Joins each name that a unit only declares to its definition in another unit.
//!
//! Each unit has callees and objects of its own for the names that it declares. Once all units are lowered, the uses
//! of those that have no definition are pointed at the one that has.

use super::{CalleeId, Checker};
use crate::rule;
use crate::types::{Kind, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use std::sync::Arc;
use webcl_ir::order::sort_by_number;
use webcl_ir::{ObjectId, Op, Span, Storage, Value};

/// The linkage says whether other units can use a definition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    /// Each unit may have a definition of its own, as of an `inline` function. Units that have none get the
    /// `External` one, or else the first.
    Weak,
    External,
}

impl Checker<'_> {
    pub fn link(&mut self) {
        // A unit that defines a name twice has already been told so.
        let reports_duplicates = !self.has_errors();
        let callees = self.link_functions(reports_duplicates);
        let objects = self.link_variables(reports_duplicates);
        if callees.is_empty() && objects.is_empty() {
            return;
        }
        let mut functions = FxHashMap::default();
        for (&declared, defined) in &callees {
            functions.extend(self.callees[declared].function.zip(self.callees[defined.0].function));
        }
        for (callee, _) in self.callees.iter_mut().flat_map(|caller| &mut caller.calls) {
            *callee = *callees.get(&callee.0).unwrap_or(callee);
        }
        let redirect = |object: &mut ObjectId| *object = *objects.get(object).unwrap_or(object);
        for function in self.module.functions.values_mut() {
            function.body.walk_mut(&mut |inst| {
                if let Op::Call(callee) = &mut inst.op {
                    *callee = *functions.get(callee).unwrap_or(callee);
                }
                for arg in &mut inst.args {
                    if let Value::Address { object, .. } = arg {
                        redirect(object);
                    }
                }
            });
        }
        for object in self.module.objects.values_mut() {
            if let Storage::Table { relocations, .. } | Storage::Persistent { relocations, .. } =
                &mut object.storage
            {
                relocations.iter_mut().for_each(|relocation| redirect(&mut relocation.object));
            }
        }
    }

    /// Returns the definition of each callee that is called but only declared, by its index.
    fn link_functions(&mut self, reports_duplicates: bool) -> FxHashMap<usize, CalleeId> {
        let mut definitions: FxHashMap<Rc<str>, Vec<CalleeId>> = FxHashMap::default();
        for linkage in [Linkage::External, Linkage::Weak] {
            for id in (0..self.callees.len()).map(CalleeId) {
                let callee = &self.callees[id.0];
                if callee.linkage != linkage || !callee.is_defined {
                    continue;
                }
                let namesakes = definitions.entry(callee.name.clone()).or_default();
                match self.same_function(id, namesakes) {
                    None => namesakes.push(id),
                    Some(first) if linkage == Linkage::External && reports_duplicates => {
                        self.redefined(&callee.name.clone(), callee.span, self.callees[first.0].span);
                    }
                    Some(_) => {}
                }
            }
        }
        let mut resolved = FxHashMap::default();
        for (id, callee) in self.callees.iter().enumerate() {
            if !callee.is_defined && callee.linkage != Linkage::Internal && callee.function.is_some() {
                let namesakes = definitions.get(&callee.name).map_or(&[][..], Vec::as_slice);
                resolved.extend(self.same_function(CalleeId(id), namesakes).map(|defined| (id, defined)));
            }
        }
        for id in 0..self.callees.len() {
            let Some(&defined) = resolved.get(&id) else { continue };
            let declared = &self.callees[id];
            let definition = &self.callees[defined.0];
            let has_same_result = self.are_compatible(declared.result, definition.result);
            if !has_same_result || !self.have_same_parameters(CalleeId(id), defined) {
                self.mismatch(&declared.name.clone(), declared.span, definition.span);
            }
        }
        resolved
    }

    /// Finds, among functions of its name, the one that `id` stands for. Only overloads differ by their parameters.
    fn same_function(&self, id: CalleeId, namesakes: &[CalleeId]) -> Option<CalleeId> {
        let is_overload = |id: CalleeId| self.callees[id.0].is_overloadable;
        let is_same = |&other: &CalleeId| {
            !(is_overload(id) || is_overload(other)) || self.have_same_parameters(id, other)
        };
        namesakes.iter().copied().find(is_same)
    }

    fn have_same_parameters(&self, a: CalleeId, b: CalleeId) -> bool {
        let left = &self.callees[a.0].parameters;
        let right = &self.callees[b.0].parameters;
        left.len() == right.len() && left.iter().zip(right).all(|(&x, &y)| self.are_compatible(x, y))
    }

    /// Returns the definition of each variable that is only declared, and takes it off `externs`.
    fn link_variables(&mut self, reports_duplicates: bool) -> FxHashMap<ObjectId, ObjectId> {
        let mut variables: Vec<_> = std::mem::take(&mut self.linked_variables).into_iter().collect();
        // Definitions go first, so that each declaration finds its own.
        sort_by_number(&mut variables, |(id, _)| {
            u128::from(self.externs.contains_key(id)) << 32 | u128::from(id.as_u32())
        });
        let mut definitions: FxHashMap<Arc<str>, (ObjectId, Type)> = FxHashMap::default();
        let mut resolved = FxHashMap::default();
        for (id, (ty, linkage)) in variables {
            let name = self.module.objects[id].name.clone();
            let span = self.module.objects[id].span;
            let Some(&(defined, defined_type)) = definitions.get(&name) else {
                if !self.externs.contains_key(&id) {
                    definitions.insert(name, (id, ty));
                }
                continue;
            };
            let definition = self.module.objects[defined].span;
            if self.externs.remove(&id).is_some() {
                resolved.insert(id, defined);
                if ty.space() != defined_type.space() || !self.are_compatible(ty, defined_type) {
                    self.mismatch(&name, span, definition);
                }
            } else if linkage == Linkage::External && reports_duplicates {
                self.redefined(&name, span, definition);
            }
        }
        resolved
    }

    /// Returns whether the types of two units are laid out and used alike. Each unit has structs of its own, so those
    /// are compared member by member.
    fn are_compatible(&self, a: Type, b: Type) -> bool {
        let types = &self.types;
        let mut seen = FxHashSet::default();
        let mut pairs = vec![(a, b)];
        while let Some((a, b)) = pairs.pop() {
            let agrees = if let Some((x, y)) = types.pointee(a).zip(types.pointee(b)) {
                pairs.push((x, y));
                x.space == y.space
            } else if let (Kind::Array(_, m), Kind::Array(_, n)) = (a.kind, b.kind) {
                pairs.extend(types.element(a).zip(types.element(b)));
                m.zip(n).is_none_or(|(m, n)| m == n)
            } else if let Some((x, y)) = types.record(a).zip(types.record(b)) {
                if !x.is_complete || !y.is_complete || !seen.insert((a.kind, b.kind)) {
                    continue;
                }
                let members = x.members.iter().zip(&y.members);
                pairs.extend(members.clone().map(|(x, y)| (x.ty, y.ty)));
                let has_same_offsets = members.clone().all(|(x, y)| x.offset == y.offset);
                x.size == y.size && x.members.len() == y.members.len() && has_same_offsets
            } else {
                types.same(a, b)
            };
            if !agrees {
                return false;
            }
        }
        true
    }

    pub fn redefined(&mut self, name: &str, span: Span, earlier: Span) {
        let error = rule::REDEFINITION.error(span, format!("`{name}` is defined twice"));
        self.report(error.see(earlier, "first here"));
    }

    fn mismatch(&mut self, name: &str, span: Span, definition: Span) {
        let error = rule::REDEFINITION.error(span, format!("`{name}` is defined with another type"));
        self.report(error.see(definition, "here"));
    }
}
