//! The sending side of the sensor link.

const END: u8 = 0xC0;
const ESC: u8 = 0xDB;

/// Encodes one reading as a frame.
pub fn frame(sensor: u16, centidegrees: i16) -> Vec<u8> {
    let body = [sensor.to_be_bytes(), centidegrees.to_be_bytes()].concat();
    let sum = body.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
    let mut out = vec![END];
    for byte in body.into_iter().chain([sum]) {
        match byte {
            END => out.extend([ESC, 0xDC]),
            ESC => out.extend([ESC, 0xDD]),
            _ => out.push(byte),
        }
    }
    out.push(END);
    out
}
