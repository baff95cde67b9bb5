use calc::Calculator;

#[test]
fn grouping() {
    let calc = Calculator::default();
    assert_eq!(calc.eval("10-3-2"), Ok(5));
    assert_eq!(calc.eval("-2^3^2"), Ok(-512));
}
