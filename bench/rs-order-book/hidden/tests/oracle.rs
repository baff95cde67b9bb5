use orderbook::{Book, Order, Side, TimeInForce, TimeInForce::*};

fn submit(
    book: &mut Book,
    (id, side, price, quantity): (u32, Side, u32, u32),
    kind: TimeInForce,
) -> Vec<(u32, u32, u32)> {
    book.submit(
        Order {
            id,
            side,
            price,
            quantity,
        },
        kind,
    )
    .iter()
    .map(|t| (t.maker, t.price, t.quantity))
    .collect()
}

#[test]
fn both_sides() {
    for (maker, taker, best, worst) in [
        (Side::Sell, Side::Buy, 9, 11),
        (Side::Buy, Side::Sell, 11, 9),
    ] {
        let mut book = Book::default();
        for (id, price) in [(1, 10), (2, worst), (3, best), (4, 10)] {
            submit(&mut book, (id, maker, price, 2), GoodTillCancel);
        }
        let before = book.resting(maker);
        assert_eq!(submit(&mut book, (5, taker, 10, 7), FillOrKill), []);
        assert_eq!(book.resting(maker), before);
        assert_eq!(
            submit(&mut book, (6, taker, 10, 3), FillOrKill),
            [(3, best, 2), (1, 10, 1)]
        );
        assert_eq!(
            submit(&mut book, (7, taker, 10, 3), FillOrKill),
            [(1, 10, 1), (4, 10, 2)]
        );
        assert_eq!(submit(&mut book, (8, taker, 10, 1), ImmediateOrCancel), []);
        assert_eq!(
            submit(&mut book, (9, taker, worst, 9), ImmediateOrCancel),
            [(2, worst, 2)]
        );
        assert!(book.resting(maker).is_empty() && book.resting(taker).is_empty());
    }
}

#[test]
fn deep_book() {
    let mut book = Book::default();
    for id in 0..2 {
        submit(&mut book, (id, Side::Sell, 5, u32::MAX - 1), GoodTillCancel);
    }
    assert_eq!(
        submit(&mut book, (2, Side::Buy, 5, u32::MAX), FillOrKill),
        [(0, 5, u32::MAX - 1), (1, 5, 1)]
    );
}
