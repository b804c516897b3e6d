use std::thread;

use godot_cell::blocking::GdCell;

#[test]
fn threads_take_turns_and_lose_no_change() {
    let cell = GdCell::new(0);
    let count = || {
        for _ in 0..2000 {
            let mut value = cell.borrow_mut().unwrap();
            let before = *value;
            thread::yield_now();
            *value = before + 1;
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count))));
    assert_eq!(*cell.borrow().unwrap(), 8000);
}

#[test]
fn a_thread_borrows_again_only_while_its_borrow_is_suspended() {
    let cell = GdCell::new(1);
    let mut outer = cell.borrow_mut().unwrap();
    assert!(cell.borrow().is_err());
    let suspended = cell.make_inaccessible(&mut outer).unwrap();
    *cell.borrow_mut().unwrap() = 2;
    drop(suspended);
    assert_eq!(*outer, 2);
    assert!(thread::scope(|scope| scope.spawn(|| cell.is_currently_bound()).join().unwrap()));
    drop(outer);
    assert!(!cell.is_currently_bound());
}
