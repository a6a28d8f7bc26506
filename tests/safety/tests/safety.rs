//! A short run of the property test.

use webcl_runtime::Safety;
use webcl_safety::Checker;

#[test]
fn the_first_kernels_keep_to_their_objects() {
    for (portable, seeds) in [(false, 0..60), (true, 60..100)] {
        let mut checker = Checker::open(portable, Safety::FULL).unwrap();
        for seed in seeds {
            checker.check(seed).unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
        }
        assert!(checker.tally.accesses.iter().all(|&count| count > 1000), "{:?}", checker.tally);
    }
}
