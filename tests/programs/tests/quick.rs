//! A short run of the generated programs.

use std::collections::HashSet;
use webcl_bench::Ours;
use webcl_programs::{Comparison, SETTINGS, floats, generate};

#[test]
fn the_first_programs_agree_with_the_native_driver() {
    let mut agreeing = 0;
    let report = |_, found| {
        assert!(Option::is_none(&found), "{found:#?}");
        agreeing += 1;
        Ok(())
    };
    Comparison::open(None, SETTINGS).unwrap().run(0..40, report).unwrap();
    assert_eq!(agreeing, 40);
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
