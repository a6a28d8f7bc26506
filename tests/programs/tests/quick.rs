//! A short run of the generated programs.

use std::collections::HashSet;
use webcl_programs::{Comparison, SETTINGS, generate};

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
