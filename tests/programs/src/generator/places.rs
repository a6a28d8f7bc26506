//! Finding objects and pointers among the variables in scope.
//!
//! No pointer dangles. A lifetime is the depth of a block, 0 being the longest, and a pointer is stored
//! only where it cannot outlive its target.

use super::Generator;
use super::types::{Int, Pointer, RecordKind, Space, Type};
use std::rc::Rc;

pub struct Variable {
    pub name: String,
    pub site: Site,
}

/// What is known about a variable, or about something reached from one.
#[derive(Clone)]
pub struct Site {
    pub ty: Type,
    pub space: Space,
    pub writable: bool,
    pub addressable: bool,
    pub life: u32,
    /// The shortest lifetime that the pointers in it may point to.
    pub holds: u32,
    /// It was reached through a pointer, so it may live longer than `life` says.
    pub indirect: bool,
}

impl Site {
    pub fn variable(ty: Type, life: u32) -> Site {
        Site {
            ty,
            space: Space::Private,
            writable: true,
            addressable: true,
            life,
            holds: life,
            indirect: false,
        }
    }

    /// Something that may only be read.
    pub fn value(ty: Type, life: u32) -> Site {
        Site { writable: false, addressable: false, ..Site::variable(ty, life) }
    }

    pub fn is_assignable(&self) -> bool {
        self.writable && !(self.indirect && self.ty.has_pointer(&[Space::Private]))
    }

    /// Returns the pointer that this is or decays to, and how long its target lives.
    fn as_pointer(&self) -> Option<(Pointer, u32)> {
        match &self.ty {
            Type::Pointer(pointer) => {
                Some((pointer.clone(), if pointer.space == Space::Private { self.holds } else { 0 }))
            }
            Type::Array(element, length) if self.addressable => {
                Some((Pointer { space: self.space, target: element.clone(), reach: *length }, self.life))
            }
            _ => None,
        }
    }

    fn address(&self) -> Option<Pointer> {
        self.addressable.then(|| Pointer { space: self.space, target: Rc::new(self.ty.clone()), reach: 1 })
    }

    fn steps(&self) -> Vec<(Step, Site)> {
        match (&self.ty, self.as_pointer()) {
            (Type::Pointer(_), Some((Pointer { space, target, reach }, life))) => {
                let writable = space != Space::Constant;
                let site = Site {
                    space,
                    writable,
                    indirect: true,
                    holds: self.holds,
                    ..Site::variable((*target).clone(), life)
                };
                vec![(Step::Through(reach), site)]
            }
            (Type::Array(element, length), _) => {
                vec![(Step::Index(*length), Site { ty: (**element).clone(), ..self.clone() })]
            }
            (Type::Record(record), _) => {
                // A pointer into a union would break the aliasing rules, and one into a packed struct is misaligned.
                let addressable = self.addressable && record.kind == RecordKind::Struct;
                let member = |(index, ty): (usize, &Type)| {
                    (Step::Member(index), Site { ty: ty.clone(), addressable, ..self.clone() })
                };
                record.members.iter().enumerate().map(member).collect()
            }
            _ => Vec::new(),
        }
    }

    fn bytes(&self) -> Option<(Step, Site)> {
        (self.addressable && self.ty.is_dense() && self.ty.size() > 1).then(|| {
            let pointer =
                Pointer { space: self.space, target: Rc::new(Type::Int(Int::UCHAR)), reach: self.ty.size() };
            (Step::Bytes(self.space), Site::value(Type::Pointer(pointer), self.life))
        })
    }
}

#[derive(Clone, Copy)]
enum Step {
    Member(usize),
    Index(u32),
    Through(u32),
    /// The object's address as a pointer to `uchar`.
    Bytes(Space),
}

type Wanted<'a> = &'a dyn Fn(&Site) -> bool;

/// Returns the outcome of a search for an integer. It cannot fail, since the shared type is made of them.
pub fn integer(found: Option<(String, Site)>) -> (String, Int) {
    match found {
        Some((text, Site { ty: Type::Int(int), .. })) => (text, int),
        _ => unreachable!("the roots lead to integers"),
    }
}

impl Generator<'_> {
    /// Brings into scope an integer that may only be read.
    pub fn add_counter(&mut self, name: &str, int: Int) {
        self.scope.push(Variable { name: name.to_owned(), site: Site::value(Type::Int(int), 0) });
    }

    /// Returns an expression for a random site that is `wanted`, if there is any. Recent variables are
    /// favoured.
    pub fn find(&mut self, depth: u32, wanted: Wanted) -> Option<(String, Site)> {
        let count = self.scope.len();
        let start = self.below(count as u32).max(self.below(count as u32)) as usize;
        (0..count).find_map(|turn| {
            let variable = &self.scope[(start + count - turn) % count];
            let name = variable.name.clone();
            let site = variable.site.clone();
            self.find_in(name, &site, depth, wanted)
        })
    }

    pub fn find_in(
        &mut self,
        name: String,
        site: &Site,
        depth: u32,
        wanted: Wanted,
    ) -> Option<(String, Site)> {
        let (steps, found) = self.search(site, wanted)?;
        Some((steps.into_iter().rfold(name, |text, step| self.spell(&text, step, depth)), found))
    }

    /// Returns a depth-first search in random order. The steps come last first.
    fn search(&mut self, site: &Site, wanted: Wanted) -> Option<(Vec<Step>, Site)> {
        let mut choices: Vec<_> = site.steps().into_iter().map(Some).collect();
        choices.extend(wanted(site).then_some(None));
        self.random.shuffle(&mut choices);
        let bytes_at = if self.one_in(12) { 0 } else { choices.len() };
        choices.splice(bytes_at..bytes_at, site.bytes().map(Some));
        choices.into_iter().find_map(|choice| {
            let Some((step, next)) = choice else { return Some((Vec::new(), site.clone())) };
            let (mut steps, found) = self.search(&next, wanted)?;
            steps.push(step);
            Some((steps, found))
        })
    }

    fn spell(&mut self, text: &str, step: Step, depth: u32) -> String {
        match step {
            Step::Member(index) => format!("{text}.m{index}"),
            Step::Bytes(space) => format!("(({}uchar *)&{text})", space.prefix()),
            Step::Through(1) => format!("(*{text})"),
            Step::Through(reach) if self.one_in(4) => format!("(*({text} + {}))", self.index(reach, depth)),
            Step::Through(reach) if self.one_in(6) => {
                format!("({text} + {})[-(int){}]", reach - 1, self.index(reach, depth))
            }
            Step::Index(length) | Step::Through(length) => format!("{text}[{}]", self.index(length, depth)),
        }
    }

    /// Returns a value from 0 to `length - 1`.
    pub fn index(&mut self, length: u32, depth: u32) -> String {
        if length == 1 || self.one_in(3) {
            return self.below(length).to_string();
        }
        let int = self.scalar_type();
        let value = if depth == 0 { self.counter() } else { self.expression(int, depth - 1) };
        match self.below(3) {
            0 if length.is_power_of_two() => format!("({value} & {})", length - 1),
            1 => format!("clamp((int){value}, 0, {})", length - 1),
            _ => format!("((uint){value} % {length})"),
        }
    }

    /// Returns the name of some integer scalar in scope.
    pub fn counter(&mut self) -> String {
        let is_scalar = |variable: &&Variable| matches!(variable.site.ty, Type::Int(int) if !int.is_vector());
        let names: Vec<_> =
            self.scope.iter().filter(is_scalar).map(|variable| variable.name.clone()).collect();
        self.pick(&names)
    }

    /// Returns a type of pointer that can be made here.
    pub fn available_pointer(&mut self) -> Pointer {
        let (_, site) = self.find(0, &|site| site.addressable).expect("the roots have addressable elements");
        let decayed = site.as_pointer().map(|(pointer, _)| pointer).filter(|_| !self.one_in(4));
        let pointer = decayed.or(site.address()).expect("the site is addressable");
        Pointer { reach: 1 + self.below(pointer.reach), ..pointer }
    }

    /// Returns a pointer of this type to something that lasts for `life`, if there is any such thing.
    pub fn try_pointer(&mut self, want: &Pointer, life: u32, depth: u32) -> Option<String> {
        let fits = |pointer: &Pointer, lasts: u32| {
            pointer.space == want.space
                && pointer.reach >= want.reach
                && lasts <= life
                && pointer.target == want.target
        };
        let as_pointer = |site: &Site| site.as_pointer().filter(|(pointer, lasts)| fits(pointer, *lasts));
        let (text, site) = self.find(depth, &|site| {
            as_pointer(site).is_some() || site.address().is_some_and(|pointer| fits(&pointer, site.life))
        })?;
        Some(match as_pointer(&site).map(|(pointer, _)| pointer.reach - want.reach) {
            None => format!("(&{text})"),
            Some(0) => text,
            Some(spare) if self.one_in(3) => format!("({text} + {spare} - {})", self.index(spare + 1, depth)),
            Some(spare) => format!("({text} + {})", self.index(spare + 1, depth)),
        })
    }

    /// As above, for a type that is known to be available. It may be a choice between two.
    pub fn pointer(&mut self, want: &Pointer, life: u32, depth: u32) -> String {
        if depth > 0 && self.one_in(3) {
            let condition = self.condition(depth - 1);
            let [a, b] = [(); 2].map(|()| self.pointer(want, life, depth - 1));
            return format!("({condition} ? {a} : {b})");
        }
        self.try_pointer(want, life, depth).expect("a pointer of this type is in scope")
    }
}
