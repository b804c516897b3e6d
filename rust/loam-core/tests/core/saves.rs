//! A save is read whole or not at all.

use loam_core::save::{Game, SaveError};

const SAVE_1: &[u8] = include_bytes!("../../../../godot/tests/fixtures/save_1.json");

#[test]
fn the_format_1_fixture_is_written_back_byte_for_byte() {
    assert_eq!(Game::from_bytes(SAVE_1).unwrap().to_bytes().unwrap(), SAVE_1);
}

#[test]
fn the_format_2_fixture_is_written_back_byte_for_byte() {
    let bytes = include_bytes!("../../../../godot/tests/fixtures/save_2.json");
    assert_eq!(Game::from_bytes(bytes).unwrap().to_bytes().unwrap(), bytes);
}

#[test]
fn a_save_that_is_cut_off_anywhere_says_so() {
    for length in 0..SAVE_1.len() {
        assert_eq!(Game::from_bytes(&SAVE_1[..length]), Err(SaveError::CutOff), "{length}");
    }
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    for index in 0..SAVE_1.len() {
        let mut bytes = SAVE_1.to_vec();
        bytes[index] ^= 1 << (index % 8);
        assert!(Game::from_bytes(&bytes).is_err(), "{index}");
    }
}
