//! Records the accesses that break OpenCL's own rules, by their declared types.
//!
//! Each access in the source is a *site*. A site has two slots in the findings buffer: one for accesses out
//! of range, and one for those that are only misaligned. A slot counts them all, and has records of the
//! first few.

use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, ArgumentKind, Atomic, Binary, Builder, Check, Compare, Module, Object, ObjectId, Op,
    Query, Shape, Space, Span, Storage, Type, Value,
};

const RECORDS: u32 = 4;
/// A record holds the global id, the object's number, the two halves of the offset, and whether that offset
/// is valid.
const RECORD_WORDS: u32 = 7;
const SLOT_WORDS: u32 = 1 + RECORDS * RECORD_WORDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub span: Span,
    pub check: Check,
}
webcl_ir::codec!(plain Site);

/// Describes one access that broke a rule.
#[derive(Clone, Debug)]
pub struct Record {
    pub site: Site,
    /// The access was inside its object, and only misaligned.
    pub misaligned: bool,
    /// The site broke the same rule this many times.
    pub count: u32,
    pub global_id: [u32; 3],
    /// This is `None` for a null pointer.
    pub object: Option<ObjectId>,
    /// The offset is in bytes, or `None` if it overflowed.
    pub offset: Option<i64>,
}

/// Returns the size of the findings buffer, which must start as zero.
pub fn bytes(sites: &[Site]) -> u32 {
    sites.len() as u32 * 2 * SLOT_WORDS * 4
}

pub fn decode(sites: &[Site], findings: &[u8]) -> Vec<Record> {
    let words: Vec<u32> = findings.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut records = Vec::new();
    for (at, slot) in words.chunks_exact(SLOT_WORDS as usize).take(2 * sites.len()).enumerate() {
        for &[x, y, z, object, low, high, valid] in slot[1..].as_chunks().0.iter().take(slot[0] as usize) {
            records.push(Record {
                site: sites[at / 2],
                misaligned: at % 2 == 1,
                count: slot[0],
                global_id: [x, y, z],
                object: object.checked_sub(1).map(ObjectId::from_u32),
                offset: (valid != 0).then_some(i64::from(high) << 32 | i64::from(low)),
            });
        }
    }
    records
}

/// Returns whether a check is certain to pass, and can go. One of a program's variable stays, since only a kernel
/// with some check is watched for races.
pub(crate) fn is_met(module: &Module, check: Check, pointer: Value) -> bool {
    let Value::Address { object, offset, .. } = pointer else { return false };
    !matches!(module.objects[object].storage, Storage::Persistent { .. })
        && u32::try_from(offset).is_ok_and(|offset| {
            offset % check.align == 0 && offset + check.size <= module.objects[object].size
        })
}

/// Returns whether an object is an image. Only the library accesses those, and it needs no checks.
pub(crate) fn is_image(module: &Module, object: ObjectId) -> bool {
    matches!(module.objects[object].storage, Storage::Buffer { arg, .. }
        if matches!(module.kernels[0].args[arg as usize].kind, ArgumentKind::Image { .. }))
}

/// Holds the run-time values that say where an access goes.
pub(crate) struct Target {
    /// This is one more than the object's index, or zero for no object.
    pub object: Value,
    /// This is the size of the object, or zero if there is none.
    pub size: Value,
    /// The offset is an `I64`, in bytes.
    pub offset: Value,
    pub valid: Value,
}

/// Turns checks into stores.
pub(crate) struct Recorder {
    findings: ObjectId,
    numbers: FxHashMap<Site, u32>,
    pub sites: Vec<Site>,
}

impl Recorder {
    /// No other object may be added to the module until `finish`.
    pub fn new(module: &Module) -> Recorder {
        Recorder { findings: module.objects.next_key(), numbers: FxHashMap::default(), sites: Vec::new() }
    }

    pub fn check(&mut self, b: &mut Builder, check: Check, Target { object, size, offset, valid }: Target) {
        let site = Site { span: b.span, check };
        let number = *self.numbers.entry(site).or_insert_with(|| {
            self.sites.push(site);
            self.sites.len() as u32 - 1
        });
        let end = b.binary_with(Binary::Add, offset, check.size);
        let size = b.resize(size, Type::I64, false);
        let starts = b.compare(Compare::SLe, Value::zero(Type::I64), offset);
        let ends = b.compare(Compare::SLe, end, size);
        let fits = b.and(starts, ends);
        let inside = b.and(fits, valid);
        let low = b.resize(offset, Type::I32, false);
        let excess = b.binary_with(Binary::And, low, check.align - 1);
        let aligned = b.compare(Compare::Eq, excess, Value::u32(0));
        let right = b.and(inside, aligned);
        let wrong = b.compare(Compare::Eq, right, Value::FALSE);

        let addressing = Addressing::Element { object: self.findings, stride: 4, offset: 0 };
        let access = Access { addressing, ..Access::PLAIN };
        b.when(wrong, |b| {
            let outside = Value::u32(2 * number * SLOT_WORDS);
            let misaligned = Value::u32((2 * number + 1) * SLOT_WORDS);
            let slot = b.select(inside, misaligned, outside);
            let count =
                b.value(Op::Atomic(Atomic::Add, access), &[slot, Value::TRUE, Value::u32(1)], Type::I32);
            let has_room = b.compare(Compare::ULt, count, Value::u32(RECORDS));
            b.when(has_room, |b| {
                let x = b.value(Op::Query(Query::GlobalId(0)), &[], Type::I32);
                let y = b.value(Op::Query(Query::GlobalId(1)), &[], Type::I32);
                let z = b.value(Op::Query(Query::GlobalId(2)), &[], Type::I32);
                let high = b.binary_with(Binary::LShr, offset, 32u32);
                let high = b.resize(high, Type::I32, false);
                let valid = b.resize(valid, Type::I32, false);
                let before = b.binary_with(Binary::Mul, count, RECORD_WORDS);
                let last = b.binary(Binary::Add, slot, before);
                let start = b.binary_with(Binary::Add, last, 1u32);
                b.store(access, start, &[x, y, z, object, low, high, valid]);
            });
        });
    }

    pub fn finish(self, module: &mut Module, span: Span) -> Vec<Site> {
        if !self.sites.is_empty() {
            module.objects.push(Object {
                name: "findings".into(),
                span,
                space: Space::Global,
                size: bytes(&self.sites),
                shape: Shape::Scalar { signed: false },
                storage: Storage::Findings,
            });
        }
        self.sites
    }
}
