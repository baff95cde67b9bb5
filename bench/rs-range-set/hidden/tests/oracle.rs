use rangeset::RangeSet;

// Lets this file compile before the method exists; an inherent method wins.
#[allow(dead_code)]
trait Missing {
    fn remove(&mut self, _: std::ops::Range<u64>) -> u64 {
        panic!("RangeSet has no remove method")
    }
}

impl Missing for RangeSet {}

#[test]
fn matches_a_bit_set() {
    let mut seed = 1u64;
    let mut next = |n: u64| {
        seed = seed * 48271 % 2147483647;
        seed % n
    };
    let (mut set, mut bits) = (RangeSet::default(), 0u64);
    for _ in 0..5000 {
        let range = next(40)..next(40);
        let mask = range.clone().fold(0, |mask, n| mask | (1 << n));
        if next(2) == 0 {
            set.insert(range);
            bits |= mask;
        } else {
            assert_eq!(set.remove(range), u64::from((bits & mask).count_ones()));
            bits &= !mask;
        }
        assert!((0..41).all(|n| set.contains(n) == (bits & (1 << n) != 0)));
        assert!(set.ranges().iter().all(|r| !r.is_empty()));
        assert!(set.ranges().windows(2).all(|w| w[0].end < w[1].start));
    }
}

#[test]
fn huge_ranges() {
    let mut set = RangeSet::default();
    set.insert(0..u64::MAX);
    assert_eq!(set.remove(1..u64::MAX - 1), u64::MAX - 2);
    assert_eq!(set.remove(0..u64::MAX), 2);
    assert!(set.ranges().is_empty());
}
