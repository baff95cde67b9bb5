use rangeset::RangeSet;

#[test]
fn splits_a_range() {
    let mut set = RangeSet::default();
    set.insert(0..10);
    assert_eq!(set.remove(3..5), 2);
    assert_eq!(set.ranges(), [0..3, 5..10]);
}
