//! A short run of the generated programs.

use std::collections::HashSet;
use webcl_bench::Ours;
use webcl_programs::{Comparison, SETTINGS, floats, generate};

fn assert_agreement(comparison: &Comparison, count: u64) {
    let mut agreeing = 0;
    let report = |_, found| {
        assert!(Option::is_none(&found), "{found:#?}");
        agreeing += 1;
        Ok(())
    };
    comparison.run(0..count, report).unwrap();
    assert_eq!(agreeing, count);
}

#[test]
fn the_first_programs_agree_with_the_native_driver() {
    assert_agreement(&Comparison::open(None, SETTINGS).unwrap(), 40);
}

#[test]
fn suspending_at_every_chance_changes_no_result() {
    let mut comparison = Comparison::open(None, SETTINGS).unwrap();
    comparison.suspend_at_every_chance();
    assert_agreement(&comparison, 20);
}

#[test]
fn pruning_a_node_leaves_the_others_as_they_were() {
    for seed in 0..20 {
        let whole = generate(seed, &HashSet::new());
        let (last, others) = whole.nodes.split_last().unwrap();
        assert_eq!(generate(seed, &HashSet::from([*last])).nodes, others);
    }
}

#[test]
fn float_expressions_give_the_bits_of_the_order_written() {
    for &setting in SETTINGS {
        let ours = Ours::open(setting).unwrap();
        for seed in 0..15 {
            assert_eq!(floats::faults(seed, &ours, None).unwrap(), [""; 0], "{setting:?}");
        }
    }
}

#[test]
fn specialising_changes_no_float_result() {
    for &setting in SETTINGS {
        let ours = Ours::open(setting).unwrap();
        let eager = Ours::open_eager(setting).unwrap();
        for seed in 0..6 {
            assert_eq!(floats::faults(seed, &ours, Some(&eager)).unwrap(), [""; 0], "{setting:?}");
        }
    }
}
