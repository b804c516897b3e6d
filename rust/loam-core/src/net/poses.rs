//! Where bodies are, as differences from the last snapshot that the client has acknowledged.
//!
//! Both sides keep a table of poses for each recent snapshot. A body that is left out stays as the baseline has it, so a body at
//! rest costs nothing, and a lost snapshot is never sent again.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use glam::{EulerRot, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::protocol::Id;
use crate::gameplay::character::CharacterBody;
use crate::movement::Mode;
use crate::navigation::MAX_AGENTS;

/// Places are rounded to this many parts of a metre, and angles to this many parts of a turn.
const LATTICE: f32 = 128.0;
const FINE_LATTICE: f32 = 2048.0;
const TURN: i32 = 4096;

/// A pose is three coordinates, three angles and its flags.
const NUMBERS: usize = 7;
const ANGLES: std::ops::Range<usize> = 3..6;
const FLAGS: usize = 6;

/// Velocities are in this many parts of the lattice a tick.
const SPEED_PARTS: i64 = 16;

/// The most snapshots that may be unacknowledged before an older one is forgotten.
const MAX_TABLES: usize = 40;
const MAX_BODIES: usize = MAX_AGENTS;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct PoseFlags: u8 {
        /// It was here on the snapshot before too.
        const RESTING = 1;
        const GROUNDED = 2;
        const CROUCHED = 4;
        const SWIMMING = 8;
        const CLIMBING = 16;
        /// It flips with each teleport.
        const TELEPORT = 32;
        /// Its place is on a finer lattice, as that of a platform must be: its riders take their velocity from it.
        const FINE = 64;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pose([i32; NUMBERS]);

/// A body, as the host has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub id: Id,
    pub pose: Pose,
    pub(super) changed_at: u64,
}

/// One row of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sighting {
    pub id: Id,
    /// When the host had it so. 0 is never.
    pub tick: u64,
    pub pose: Pose,
    velocity: [i32; 3],
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Poses {
    /// How many ticks old the baseline is. 0 is an empty table.
    pub(super) age: u64,
    /// The ids that leave the table and those that join it, each as its step from the one before.
    pub(super) gone: Vec<Id>,
    pub(super) added: Vec<Id>,
    /// For each body that is sent: the rows skipped and a bit for each number that is not as foreseen, and then those errors.
    pub(super) numbers: Vec<u64>,
}

/// A bit for each of a row's numbers that is not as foreseen, and those errors.
#[derive(Clone, Copy, Default)]
pub(super) struct Correction {
    mask: u8,
    count: u8,
    errors: [u32; NUMBERS],
}

/// A body that the client may have wrong.
#[derive(Clone, Copy)]
pub struct Stale {
    /// In the list of bodies.
    pub index: usize,
    /// About what it would cost.
    pub bytes: usize,
    row: usize,
}

/// The tables of recent snapshots, oldest first, each with its tick.
#[derive(Default)]
pub struct PoseTables {
    tables: VecDeque<(u64, Vec<Sighting>)>,
    /// On the host: whether the client has the first.
    is_acknowledged: bool,
}

impl PoseFlags {
    pub fn of(CharacterBody { actor, teleports, .. }: &CharacterBody) -> Self {
        let flags = [
            (actor.agent.body.is_grounded(), Self::GROUNDED),
            (actor.standing.is_some(), Self::CROUCHED),
            (actor.locomotion.mode == Mode::Swimming, Self::SWIMMING),
            (actor.locomotion.mode == Mode::Climbing, Self::CLIMBING),
            (teleports % 2 == 1, Self::TELEPORT),
        ];
        flags.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }

    fn lattice(self) -> f32 {
        if self.contains(Self::FINE) { FINE_LATTICE } else { LATTICE }
    }
}

impl Pose {
    pub fn new(position: Vec3, rotation: Quat, flags: PoseFlags) -> Self {
        let (yaw, pitch, roll) =
            if rotation == Quat::IDENTITY { Default::default() } else { rotation.to_euler(EulerRot::YXZ) };
        let [x, y, z] = (position * flags.lattice() + 0.5).floor().as_ivec3().into();
        let [yaw, pitch, roll] =
            [yaw, pitch, roll].map(|it| ((it / TAU * TURN as f32).round() as i32).rem_euclid(TURN));
        Self([x, y, z, yaw, pitch, roll, flags.bits().into()])
    }

    pub fn position(self) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|axis| self.0[axis] as f32 / self.flags().lattice()))
    }

    pub fn rotation(self) -> Quat {
        let [yaw, pitch, roll] =
            std::array::from_fn(|axis| self.0[ANGLES.start + axis] as f32 * TAU / TURN as f32);
        Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
    }

    pub fn flags(self) -> PoseFlags {
        PoseFlags::from_bits_truncate(self.0[FLAGS] as u8)
    }
}

impl Body {
    pub fn new(id: Id) -> Self {
        Self { id, ..Self::default() }
    }

    pub(super) fn has_pose(&self) -> bool {
        self.changed_at > 0
    }

    /// Once for each snapshot. Ticks count from 1.
    pub fn update(&mut self, mut pose: Pose, tick: u64) {
        pose.0[FLAGS] |= i32::from(self.changed_at > 0 && pose.0[..FLAGS] == self.pose.0[..FLAGS]);
        if std::mem::replace(&mut self.pose, pose) != pose || self.changed_at == 0 {
            self.changed_at = tick;
        }
    }
}

impl Correction {
    /// For the row that comes after `skipped` others.
    pub fn write(&self, skipped: usize, numbers: &mut Vec<u64>) {
        numbers.push((skipped as u64) << NUMBERS | u64::from(self.mask));
        // All of them and then a cut, since a copy of one length needs no branch.
        numbers.extend(self.errors.map(u64::from));
        numbers.truncate(numbers.len() - NUMBERS + usize::from(self.count));
    }
}

impl Sighting {
    pub fn new(id: Id) -> Self {
        Self { id, ..Self::default() }
    }

    /// Takes on a pose, and gives what makes a client's row do the same.
    pub fn update(&mut self, pose: Pose, tick: u64) -> Correction {
        let mut correction = Correction::default();
        for (bit, error) in self.errors(pose, tick).into_iter().enumerate().filter(|it| it.1 != 0) {
            correction.errors[usize::from(correction.count)] = error;
            (correction.mask, correction.count) = (correction.mask | 1 << bit, correction.count + 1);
        }
        self.move_to(pose, tick);
        correction
    }

    /// Where it would be if it had kept its velocity.
    fn foresee(&self, tick: u64) -> [i32; NUMBERS] {
        let (mut numbers, age) = (self.pose.0, tick.wrapping_sub(self.tick).min(u16::MAX.into()) as i64);
        for (number, speed) in numbers.iter_mut().zip(self.velocity) {
            *number = number.wrapping_add((i64::from(speed) * age / SPEED_PARTS) as i32);
        }
        numbers
    }

    fn errors(&self, pose: Pose, tick: u64) -> [u32; NUMBERS] {
        let foreseen = self.foresee(tick);
        std::array::from_fn(|index| {
            let error = pose.0[index].wrapping_sub(foreseen[index]);
            let error =
                if ANGLES.contains(&index) { (error + TURN / 2).rem_euclid(TURN) - TURN / 2 } else { error };
            ((error << 1) ^ (error >> 31)) as u32
        })
    }

    /// The inverse of [`errors`](Self::errors).
    fn corrected(&self, errors: [u32; NUMBERS], tick: u64) -> Pose {
        let foreseen = self.foresee(tick);
        Pose(std::array::from_fn(|index| {
            let number =
                foreseen[index].wrapping_add((errors[index] >> 1) as i32 ^ -((errors[index] & 1) as i32));
            if ANGLES.contains(&index) { number.rem_euclid(TURN) } else { number }
        }))
    }

    fn move_to(&mut self, pose: Pose, tick: u64) {
        let is_moving = self.tick > 0 && !pose.flags().contains(PoseFlags::RESTING);
        let age = tick.wrapping_sub(self.tick).clamp(1, u16::MAX.into()) as i64;
        let speed = |axis: usize| {
            (i64::from(pose.0[axis].wrapping_sub(self.pose.0[axis])) * SPEED_PARTS / age) as i32
        };
        (self.velocity, self.pose, self.tick) =
            (if is_moving { std::array::from_fn(speed) } else { [0; 3] }, pose, tick);
    }
}

pub(super) fn to_steps(mut ids: Vec<Id>) -> Vec<Id> {
    ids.iter_mut().fold(0, |last, id| std::mem::replace(id, *id - last));
    ids
}

fn from_steps(steps: &[Id]) -> impl Iterator<Item = Id> {
    steps.iter().scan(0, |id: &mut Id, step| {
        *id = id.checked_add(*step)?;
        Some(*id)
    })
}

impl Poses {
    pub fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.numbers.is_empty()
    }
}

/// The host's side.
impl PoseTables {
    pub fn acknowledge(&mut self, tick: u64) {
        if let Some(index) = self.tables.iter().position(|it| it.0 == tick) {
            self.tables.drain(..index);
            self.is_acknowledged = true;
        }
    }

    /// `bodies` are in the order of their ids. `choose` keeps those of the stale ones that are to be sent, in any order.
    pub fn write(&mut self, tick: u64, bodies: &[Body], choose: impl FnOnce(&mut Vec<Stale>)) -> Poses {
        if self.tables.len() >= MAX_TABLES {
            self.tables.remove(usize::from(self.is_acknowledged));
        }
        let baseline = self.tables.front().filter(|_| self.is_acknowledged);
        let (age, mut known) =
            (baseline.map_or(0, |it| tick - it.0), baseline.map_or(&[][..], |it| &it.1).iter().peekable());
        let (mut table, mut stale, mut gone) =
            (Vec::with_capacity(bodies.len()), Vec::with_capacity(bodies.len()), Vec::new());
        for (index, body) in bodies.iter().enumerate() {
            gone.extend(std::iter::from_fn(|| known.next_if(|it| it.id < body.id)).map(|it| it.id));
            let row = known.next_if(|it| it.id == body.id).copied().unwrap_or(Sighting::new(body.id));
            if row.tick < body.changed_at {
                let sizes =
                    row.errors(body.pose, tick).map(|it| (32 - it.leading_zeros()).div_ceil(7) as usize);
                stale.push(Stale {
                    index,
                    bytes: sizes.iter().sum::<usize>() + if row.tick == 0 { 4 } else { 2 },
                    row: 0,
                });
            }
            table.push(row);
        }
        gone.extend(known.map(|it| it.id));
        choose(&mut stale);
        stale.sort_unstable_by_key(|it| it.index);
        let (mut chosen, mut index, mut rows, mut added) = (stale.iter_mut().peekable(), 0, 0, Vec::new());
        table.retain(|row| {
            let is_chosen = chosen.next_if(|it| it.index == index).map(|it| it.row = rows).is_some();
            added.extend((is_chosen && row.tick == 0).then_some(row.id));
            (index, rows) = (index + 1, rows + usize::from(is_chosen || row.tick > 0));
            is_chosen || row.tick > 0
        });
        let (mut numbers, mut next) = (Vec::with_capacity(4 * stale.len()), 0);
        for Stale { index, row, .. } in stale {
            table[row]
                .update(bodies[index].pose, tick)
                .write(row - std::mem::replace(&mut next, row + 1), &mut numbers);
        }
        self.tables.push_back((tick, table));
        Poses { age, gone: to_steps(gone), added: to_steps(added), numbers }
    }

    /// For the snapshot that was last written, if it is not sent after all.
    pub fn withdraw(&mut self) {
        self.tables.pop_back();
    }
}

/// The client's side.
impl PoseTables {
    /// That of the latest snapshot that it has read, or 0.
    pub fn latest_tick(&self) -> u64 {
        self.tables.back().map_or(0, |it| it.0)
    }

    /// Every body that the client now knows of. `None` for a snapshot that is out of date or unsound, which changes nothing.
    pub(super) fn read(&mut self, tick: u64, poses: &Poses) -> Option<&[Sighting]> {
        let since = tick.checked_sub(poses.age).filter(|_| tick > self.latest_tick())?;
        let mut table =
            if poses.age == 0 { Vec::new() } else { self.tables.iter().find(|it| it.0 == since)?.1.clone() };
        let gone: Vec<_> = from_steps(&poses.gone).collect();
        table.retain(|it| gone.binary_search(&it.id).is_err());
        (table.len() + poses.added.len() <= MAX_BODIES).then_some(())?;
        table.extend(from_steps(&poses.added).map(Sighting::new));
        table.sort_by_key(|it| it.id);
        let (mut numbers, mut rows) = (poses.numbers.iter(), table.iter_mut());
        while let Some(header) = numbers.next() {
            let (row, mut errors) = (rows.nth(usize::try_from(header >> NUMBERS).ok()?)?, [0; NUMBERS]);
            for (_, error) in errors.iter_mut().enumerate().filter(|(bit, _)| header >> bit & 1 != 0) {
                *error = u32::try_from(*numbers.next()?).ok()?;
            }
            row.move_to(row.corrected(errors, tick), tick);
        }
        // The host never goes back to an older baseline.
        self.tables.retain(|it| poses.age == 0 || it.0 >= since);
        if self.tables.len() > MAX_TABLES {
            self.tables.remove(usize::from(poses.age > 0));
        }
        self.tables.push_back((tick, table));
        self.tables.back().map(|it| it.1.as_slice())
    }
}
