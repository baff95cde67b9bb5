use mailbox::channel;
use std::sync::mpsc;
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(4);
const PAUSE: Duration = Duration::from_millis(200);

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> mpsc::Receiver<T> {
    let (done, result) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = done.send(work());
    });
    result
}

#[test]
fn ends_with_the_last_sender() {
    let (tx, rx) = channel(1);
    let last = tx.clone();
    drop(tx);
    let all = spawn(move || std::iter::from_fn(|| rx.recv()).collect::<Vec<_>>());
    let sent = spawn(move || {
        (0..50).for_each(|n| last.send(n).unwrap());
        last
    });
    let last = sent.recv_timeout(LIMIT).unwrap();
    assert!(all.recv_timeout(PAUSE).is_err());
    drop(last);
    assert_eq!(all.recv_timeout(LIMIT), Ok((0..50).collect()));
}

#[test]
fn blocked_senders_get_their_values_back() {
    let (tx, rx) = channel(1);
    tx.send(9).unwrap();
    let blocked = [0, 1, 2].map(|n| {
        let tx = tx.clone();
        spawn(move || (tx.send(n), tx))
    });
    for sender in &blocked {
        assert!(sender.recv_timeout(PAUSE).is_err());
    }
    drop(rx);
    for (n, sender) in blocked.iter().enumerate() {
        assert_eq!(sender.recv_timeout(LIMIT).unwrap().0, Err(n));
    }
    assert_eq!(spawn(move || tx.send(7)).recv_timeout(LIMIT), Ok(Err(7)));
}
