use calc::{Calculator, Error};

#[test]
fn values() {
    let mut calc = Calculator::default();
    calc.set("x", 3);
    for (source, want) in [
        ("10-3-2", 5),
        ("10-3+2", 9),
        ("100/10/5", 2),
        ("7*3%4", 1),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("(-2)^2", 4),
        ("2*x^2*2", 36),
        ("2^--2", 4),
        ("2^-0", 1),
        ("0^0", 1),
        ("-x+5", 2),
        ("12/-2*3", -18),
        ("(-2)^63", i64::MIN),
        ("1^5000000000", 1),
        ("0^4294967296", 0),
        ("(-1)^5000000001", -1),
    ] {
        assert_eq!(calc.eval(source), Ok(want), "{source}");
    }
}

#[test]
fn errors() {
    for (source, want) in [
        ("2^63", Error::Overflow),
        ("2^4294967296", Error::Overflow),
        ("2^", Error::UnexpectedEnd),
        ("^2", Error::UnexpectedToken),
        ("1%0", Error::DivisionByZero),
        ("1 $", Error::BadCharacter('$')),
        ("y", Error::UnknownVariable("y".into())),
    ] {
        assert_eq!(Calculator::default().eval(source), Err(want), "{source}");
    }
}

// The variant is matched by name so that this file compiles before it exists.
#[test]
fn negative_exponents() {
    for source in ["2^-1", "2^-1^2"] {
        let result = Calculator::default().eval(source);
        assert_eq!(format!("{result:?}"), "Err(NegativeExponent)", "{source}");
    }
}
