//! Runs single passes on the IR text in `tests/ir`, for groups of 64.

use crate::analysis::ranges::{self, Facts};
use crate::lower::{collectives, contraction, demote, launch, lockstep, pointers, predicate, print};
use crate::optimise::inline::{self, Summary};
use crate::optimise::{accumulate, aggregates, cse, dce, fold, hoist, retries, ssa, tables, unroll};
use crate::safety::watchdog::{self, Watch};
use crate::safety::{guards, zero_init};
use crate::{Capabilities, Floats, Variant};
use std::path::Path;
use webcl_ir::{Function, Module, text_tests};

const LOCAL_SIZE: [u32; 3] = [64, 1, 1];

/// The limit is low, so that a short case can exceed it.
const CAPABILITIES: Capabilities =
    Capabilities { max_parameters: 2, ..Capabilities::unlimited(Floats::LEAST) };

fn run(pass: &str, module: &mut Module, f: &mut Function) {
    let variant = Variant { local_size: LOCAL_SIZE, args: Vec::new(), sliced: false, uneven: false };
    match pass {
        "accumulate" => _ = accumulate::run(module, f),
        "aggregates" => _ = aggregates::run(module, f),
        "collectives" | "lanes" => {
            let max_lanes = (pass == "lanes").then_some(64);
            collectives::run(module, f, collectives::Arrangement { items: 64, indices: 64, max_lanes });
        }
        "contraction" => contraction::contract(module, f, CAPABILITIES.floats),
        "cse" => _ = cse::run(module, f),
        "dce" => _ = dce::run(f),
        "demote" => demote::run(f),
        "fold" => _ = fold::run(module, f),
        "guards" => guards::run(module, f),
        "hoist" => hoist::run(module, f),
        "inline" => {
            let callees = module.functions.values().take(module.functions.len() - 1);
            let summaries: Vec<_> =
                callees.map(|callee| Summary::of(module, callee, &CAPABILITIES, false)).collect();
            inline::run(module, f, &summaries, inline::Caller::Inner).unwrap();
        }
        "launch" => launch::answer_queries(f, &variant, 32, Floats::LEAST),
        "lockstep" => lockstep::run(module, f, &variant),
        "pointers" => _ = pointers::run(module, f),
        "predicate" => predicate::run(module, f, &CAPABILITIES, false),
        "predicate-lanes" => {
            predicate::run(module, f, &Capabilities { lane_votes: Some(64), ..CAPABILITIES }, false)
        }
        "print" => print::lower(module, f),
        "ranges" => _ = ranges::run(f, &Facts::of(LOCAL_SIZE)),
        "retries" => retries::run(module, f, &Capabilities { float_atomics: true, ..CAPABILITIES }),
        "slice" => launch::slice(f, &variant),
        "ssa" => ssa::run(f),
        "tables" => tables::run(module, f),
        "unroll" => _ = unroll::fully(module, f, true),
        "watchdog" => _ = watchdog::run(module, f, &CAPABILITIES, LOCAL_SIZE, Watch::default()),
        "zero-local" => zero_init::local(module, f, LOCAL_SIZE, &CAPABILITIES),
        "zero-private" => zero_init::private(module, f, true),
        _ => panic!("no pass is called {pass}"),
    }
}

#[test]
fn each_pass_gives_the_expected_text() {
    text_tests::assert_all_pass(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir"), run);
}
