use crate::{Order, Side, TimeInForce, Trade};
use std::collections::VecDeque;

/// Resting orders, with the next to trade at the front of each side.
#[derive(Default)]
pub struct Book {
    bids: VecDeque<Order>,
    asks: VecDeque<Order>,
}

impl Book {
    /// The orders on one side, in order of priority.
    pub fn resting(&self, side: Side) -> Vec<Order> {
        match side {
            Side::Buy => self.bids.clone().into(),
            Side::Sell => self.asks.clone().into(),
        }
    }

    /// Matches an order and returns its trades.
    pub fn submit(&mut self, mut order: Order, time_in_force: TimeInForce) -> Vec<Trade> {
        let (own, opposite) = match order.side {
            Side::Buy => (&mut self.bids, &mut self.asks),
            Side::Sell => (&mut self.asks, &mut self.bids),
        };
        if time_in_force == TimeInForce::FillOrKill
            && available(&order, opposite) < u64::from(order.quantity)
        {
            return Vec::new();
        }
        let trades = cross(&mut order, opposite);
        match time_in_force {
            TimeInForce::GoodTillCancel => rest(order, own),
            TimeInForce::ImmediateOrCancel | TimeInForce::FillOrKill => {}
        }
        trades
    }
}

fn available(order: &Order, opposite: &VecDeque<Order>) -> u64 {
    opposite
        .iter()
        .take_while(|maker| order.accepts(maker.price))
        .map(|maker| u64::from(maker.quantity))
        .sum()
}

fn cross(order: &mut Order, opposite: &mut VecDeque<Order>) -> Vec<Trade> {
    let mut trades = Vec::new();
    while let Some(maker) = opposite.front_mut() {
        if order.quantity == 0 || !order.accepts(maker.price) {
            break;
        }
        let quantity = order.quantity.min(maker.quantity);
        order.quantity -= quantity;
        maker.quantity -= quantity;
        trades.push(Trade {
            maker: maker.id,
            price: maker.price,
            quantity,
        });
        if maker.quantity == 0 {
            opposite.pop_front();
        }
    }
    trades
}

fn rest(order: Order, own: &mut VecDeque<Order>) {
    if order.quantity > 0 {
        let place = own.partition_point(|other| other.accepts(order.price));
        own.insert(place, order);
    }
}
