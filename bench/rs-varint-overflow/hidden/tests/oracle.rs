use varint::{decode, encode, Error};

#[test]
fn boundaries() {
    for value in (0..64).flat_map(|n| [(1u64 << n) - 1, 1 << n, u64::MAX >> n]) {
        let mut bytes = Vec::new();
        encode(value, &mut bytes);
        let len = bytes.len();
        for cut in 0..len {
            assert_eq!(decode(&bytes[..cut]), Err(Error::Truncated));
        }
        bytes.extend([0xff; 12]);
        assert_eq!(decode(&bytes), Ok((value, len)));
    }
}

#[test]
fn tenth_byte() {
    for last in 2..=255 {
        let mut bytes = [0x80; 10];
        bytes[9] = last;
        assert_eq!(decode(&bytes), Err(Error::Overflow));
    }
}

#[test]
fn padding() {
    for len in 1..10 {
        let mut bytes = vec![0x81; len];
        bytes.push(0);
        assert_eq!(decode(&bytes), Err(Error::Padded));
    }
}
