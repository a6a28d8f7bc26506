//! Assembles words across invocations, for kernels that cannot be jammed. A *quad* is four work-items with consecutive
//! local indices. If each stores a few bytes right after those of the one before, they fill as many words.

use super::WORD;
use webcl_ir::{Access, Binary, Builder, Collective, Compare, Op, Query, Type, Unary, Value};

const QUAD: u32 = 4;

/// A piece is what one work-item stores: `length` bytes, fewer than a word, at the address `origin`.
pub struct Piece {
    pub origin: Value,
    pub guard: Value,
    pub bits: Value,
    pub length: u32,
}

/// Stores the quad's words if its pieces make whole ones, and returns whether they do. `words` is an access by the
/// index of a word.
pub fn store(b: &mut Builder, words: Access, piece: Piece, sub_group_size: u32) -> Value {
    let Piece { origin, guard, mut bits, length } = piece;
    let shuffle = |b: &mut Builder, value, lane| {
        b.value(Op::Collective(Collective::Shuffle), &[value, lane], Type::I32)
    };
    let index = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
    let first_lane = b.binary_with(Binary::And, index, sub_group_size - QUAD);
    let place = b.binary_with(Binary::And, index, QUAD - 1);

    let first_origin = shuffle(b, origin, first_lane);
    let first_word = b.binary_with(Binary::And, first_origin, !(WORD - 1));
    let distance = b.binary_with(Binary::Mul, place, length);
    let expected = b.binary(Binary::Add, first_word, distance);
    let is_in_place = b.compare(Compare::Eq, origin, expected);
    let fits = b.and(guard, is_in_place);
    let fitting = b.value(Op::Collective(Collective::Ballot), &[fits], Type::I32);
    let from_quad = b.binary(Binary::LShr, fitting, first_lane);
    let of_quad = b.binary_with(Binary::And, from_quad, (1u32 << QUAD) - 1);
    let is_whole = b.compare(Compare::Eq, of_quad, Value::u32((1 << QUAD) - 1));

    // A work-item stores the word that starts among its bytes, and takes the rest from the next. Single bytes are
    // paired first.
    let following = |b: &mut Builder, bits, step: u32| {
        let lane = b.binary_with(Binary::Add, index, step);
        shuffle(b, bits, lane)
    };
    let step = 2u32.div_ceil(length);
    if length == 1 {
        let next = following(b, bits, 1);
        let raised = b.binary_with(Binary::Shl, next, 8u32);
        bits = b.binary(Binary::Or, bits, raised);
    }
    let negated = b.unary(Unary::Neg, distance);
    let skipped = b.binary_with(Binary::And, negated, WORD - 1);
    let skipped_bits = b.binary_with(Binary::Mul, skipped, 8u32);
    let own = b.binary(Binary::LShr, bits, skipped_bits);
    let own_bits = b.binary(Binary::Sub, Value::u32(8 * length * step), skipped_bits);
    let next = following(b, bits, step);
    let rest = b.binary(Binary::Shl, next, own_bits);
    let word = b.binary(Binary::Or, own, rest);
    let has_start = b.compare(Compare::ULt, skipped, Value::u32(length));
    let stores = b.and(is_whole, has_start);
    let start = b.binary(Binary::Add, origin, skipped);
    let at = b.binary_with(Binary::LShr, start, WORD.ilog2());
    b.effect(Op::Store(words), &[at, stores, word]);
    is_whole
}
