//! A short run of the property test.

use webcl_runtime::Safety;
use webcl_safety::{Checker, DeviceChoice};

#[test]
fn the_first_kernels_keep_to_their_objects() {
    for (on, seeds) in
        [(DeviceChoice::Gpu, 0..60), (DeviceChoice::Portable, 60..100), (DeviceChoice::Cpu, 100..160)]
    {
        let mut checker = Checker::open(on, Safety::FULL).unwrap();
        for seed in seeds {
            checker.check(seed).unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
        }
        assert!(checker.totals.accesses.iter().all(|&count| count > 1000), "{:?}", checker.totals);
    }
}
