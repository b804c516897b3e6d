//! Save slots on disk, and encryption.

use std::fs;
use std::path::PathBuf;

use loam_core::save::{SaveError, Slot, SlotError, SlotSummary, Version, decrypt, encrypt};

fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    folder
}

#[test]
fn any_name_stays_in_the_folder_and_is_listed_newest_first() {
    let (folder, names) = (
        folder("slot_names"),
        ["Bob", "bob", "../up", "con", "a/b:c?.save", "%42", "第一章", &"É".repeat(36)],
    );
    for (name, time) in names.into_iter().zip((0..8).rev()) {
        let summary = SlotSummary { time: time.into(), ..SlotSummary::default() };
        Slot::new(&folder, name).unwrap().write(summary, b"picture", name.as_bytes(), true).unwrap();
    }
    let listed = Slot::list(&folder);
    assert_eq!(listed.iter().map(|it| it.0.name.as_str()).collect::<Vec<_>>(), names);
    assert!(
        listed
            .iter()
            .all(|(it, _)| it.read(Version::Latest).unwrap() == it.name.as_bytes()
                && it.picture() == b"picture")
    );
    assert!(
        ["", &"a".repeat(73)].into_iter().all(|it| matches!(Slot::new(&folder, it), Err(SlotError::Name)))
    );
}

#[test]
fn a_file_cut_anywhere_is_refused_and_never_replaces_the_backup() {
    let folder = folder("slot_backups");
    let (slot, file) = (Slot::new(&folder, "one").unwrap(), folder.join("slot_one.save"));
    let write = |save: &[u8]| slot.write(SlotSummary::default(), b"picture", save, true).unwrap();
    write(b"first");
    write(b"second");
    let whole = fs::read(&file).unwrap();
    for length in 0..whole.len() {
        fs::write(&file, &whole[..length]).unwrap();
        assert!(slot.read(Version::Latest).is_err() && Slot::list(&folder)[0].1.is_some(), "{length}");
    }
    write(b"third");
    assert_eq!([Version::Latest, Version::Backup].map(|it| slot.read(it).unwrap()), [b"third", b"first"]);
    slot.delete().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_encrypted_save_opens_only_whole_and_with_its_key() {
    let plain = b"gold: 12345".to_vec();
    let sealed = encrypt(plain.clone(), "key");
    assert!(sealed != encrypt(plain.clone(), "key") && !sealed.windows(5).any(|it| it == b"12345"));
    assert_eq!([&sealed, &plain].map(|it| decrypt(it, "key").unwrap().to_vec()), [plain.clone(), plain]);
    assert_eq!(
        [decrypt(&sealed, "Key"), decrypt(&sealed, "")],
        [Err(SaveError::OtherKey), Err(SaveError::OtherKey)]
    );
    for index in 8..sealed.len() {
        let mut altered = sealed.clone();
        altered[index] ^= 1;
        assert!(decrypt(&altered, "key").is_err() && decrypt(&sealed[..index], "key").is_err());
    }
}
