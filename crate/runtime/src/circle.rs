//! Sets of buffers between which data may have flowed. A failed launch spoils nothing outside its own.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Circle(Rc<Member>);

#[derive(Debug, Default)]
struct Member {
    leader: OnceCell<Circle>,
    /// The longest chain of members that leads to it.
    depth: Cell<u8>,
}

impl Circle {
    fn head(&self) -> &Rc<Member> {
        let mut member = &self.0;
        while let Some(leader) = member.leader.get() {
            member = &leader.0;
        }
        member
    }

    pub fn is(&self, other: &Circle) -> bool {
        Rc::ptr_eq(self.head(), other.head())
    }

    pub fn join(&self, other: &Circle) {
        if !self.is(other) {
            let mut heads = [self.head(), other.head()];
            heads.sort_by_key(|head| head.depth.get());
            let [shallow, deep] = heads;
            deep.depth.update(|depth| depth.max(shallow.depth.get() + 1));
            shallow.leader.get_or_init(|| Circle(deep.clone()));
        }
    }
}
