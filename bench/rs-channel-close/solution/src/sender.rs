use crate::Shared;
use std::sync::Arc;

pub struct Sender<T>(pub(crate) Arc<Shared<T>>);

impl<T> Sender<T> {
    /// Queues a value, waiting for room if need be.
    pub fn send(&self, value: T) -> Result<(), T> {
        let mut state = self.0.lock();
        while !state.closed && state.queue.len() == self.0.capacity {
            state = self.0.writable.wait(state).unwrap();
        }
        if state.closed {
            return Err(value);
        }
        state.queue.push_back(value);
        self.0.readable.notify_one();
        Ok(())
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        self.0.lock().senders += 1;
        Self(Arc::clone(&self.0))
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.0.lock().senders -= 1;
        self.0.readable.notify_one();
    }
}
