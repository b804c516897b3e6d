//! Steering orders and crowds' agents, as a save holds them. A node that an order names goes by its path.

use crate::movement::Locomotion;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Order, Target, Traits};
use crate::base::{References, Vector};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedTarget {
    Point(Vector),
    Node(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SavedOrder {
    /// No order, and this `desired_velocity`.
    Walk(Vector),
    Seek(SavedTarget),
    Arrive(SavedTarget),
    Flee(SavedTarget),
    Pursue(SavedTarget),
    Evade(SavedTarget),
    Wander(SavedTarget),
    FollowPath(Vec<Vector>),
    Patrol(Vec<Vector>),
    Formation(String),
}

/// An order, and how far it has got.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedSteering {
    /// A character's, if it holds anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<SavedMotion>,
    pub order: SavedOrder,
    /// The velocity that it has worked up to.
    pub travel: Vector,
    /// The points that it has passed.
    pub leg: u32,
    /// Its place in the queue for a formation's slots.
    pub ticket: Option<u64>,
    /// Whether its arrival has been announced.
    pub has_told: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedAgent {
    pub id: i64,
    pub feet: Vector,
    pub velocity: Vector,
    /// Its fall, and its knock-back.
    pub momentum: [Vector; 2],
    pub heading: Vector,
    #[serde(rename = "pilot")]
    pub steering: Option<SavedSteering>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traits: Option<Traits>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedCrowd {
    pub agents: Vec<SavedAgent>,
    /// How many ids it has given out.
    pub issued: i64,
}

impl SavedSteering {
    pub fn walking(velocity: Vec3) -> Self {
        let (order, travel) = (SavedOrder::Walk(Vector::new(velocity)), Vector::default());
        Self { order, travel, leg: 0, ticket: None, has_told: false, motion: None }
    }
}

impl SavedOrder {
    /// `None` for no order, and for one whose node has no path.
    pub fn of(order: &Order, references: &mut dyn References) -> Option<Self> {
        let mut save = |target: &Target| match *target {
            Target::Point(point) => Some(SavedTarget::Point(Vector::new(point))),
            Target::Entity(key) => references.name_of(key).map(SavedTarget::Node),
        };
        Some(match order {
            Order::Free => return None,
            Order::Seek(target) => Self::Seek(save(target)?),
            Order::Arrive(target) => Self::Arrive(save(target)?),
            Order::Flee(target) => Self::Flee(save(target)?),
            Order::Pursue(target) => Self::Pursue(save(target)?),
            Order::Evade(target) => Self::Evade(save(target)?),
            Order::Wander(target) => Self::Wander(save(target)?),
            Order::FollowPath(points) => Self::FollowPath(points.iter().copied().map(Vector::new).collect()),
            Order::Patrol(points) => Self::Patrol(points.iter().copied().map(Vector::new).collect()),
            Order::Formation(key) => Self::Formation(references.name_of(*key)?),
        })
    }

    /// `None` if its node is not there.
    pub fn to_order(&self, references: &mut dyn References) -> Option<Order> {
        let mut read = |target: &SavedTarget| match target {
            SavedTarget::Point(point) => Some(Target::Point(point.get())),
            SavedTarget::Node(path) => references.entity_named(path).map(Target::Entity),
        };
        Some(match self {
            Self::Walk(_) => Order::Free,
            Self::Seek(target) => Order::Seek(read(target)?),
            Self::Arrive(target) => Order::Arrive(read(target)?),
            Self::Flee(target) => Order::Flee(read(target)?),
            Self::Pursue(target) => Order::Pursue(read(target)?),
            Self::Evade(target) => Order::Evade(read(target)?),
            Self::Wander(target) => Order::Wander(read(target)?),
            Self::FollowPath(points) => Order::FollowPath(points.iter().map(|it| it.get()).collect()),
            Self::Patrol(points) => Order::Patrol(points.iter().map(|it| it.get()).collect()),
            Self::Formation(path) => Order::Formation(references.entity_named(path)?),
        })
    }
}

/// What a character is in the middle of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SavedMotion {
    pub locomotion: Locomotion,
    /// Whether a script moves it.
    pub is_scripted: bool,
}
