use crate::Shared;
use std::sync::Arc;

pub struct Receiver<T>(pub(crate) Arc<Shared<T>>);

impl<T> Receiver<T> {
    /// Waits for the next value.
    pub fn recv(&self) -> Option<T> {
        let mut state = self.0.lock();
        loop {
            if let Some(value) = state.queue.pop_front() {
                self.0.writable.notify_one();
                return Some(value);
            }
            if state.senders == 0 {
                return None;
            }
            state = self.0.readable.wait(state).unwrap();
        }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.writable.notify_all();
    }
}
