//! What goes into a simulation, and what comes out.
//!
//! A host handles events in order, with nothing borrowed. The events that come from handling one go before the rest, so a
//! handler may deal damage, spawn, despawn, save or load. Every id is checked again when it is next used.

use super::AgentId;
use crate::gameplay::routine::TimetableError;
use crate::navigation::Crossing;
use glam::Vec3;

use super::{EffectQueue, Explosion, Plan};
use crate::base::EntityId;
use crate::clock::Changes;
use crate::collision::Hit;
use crate::dynamics::Blast;
use crate::gameplay::ai::{Action, State};
use crate::gameplay::combat::Damage;

#[derive(Clone, Debug)]
pub enum Command {
    /// Damages any entity, through whatever takes damage for it.
    Damage(Damage),
    /// The ends of that path, for a target that is itself a health or a hitbox.
    DamageHealth(Damage),
    DamageHitbox(Damage),
    /// Answers [`Request::FilterDamage`].
    AcceptDamage(Damage),
    /// Announces a death, unless a handler has revived the body meanwhile.
    ConfirmDeath {
        health: EntityId,
    },
    /// The target is the crowd.
    DamageAgent {
        agent: i64,
        damage: Damage,
    },
    ConfirmAgentDeath {
        agent: AgentId,
    },
    SetAgentHealth {
        agent: AgentId,
        points: f64,
    },
    /// Heals any entity that is alive, through whatever takes healing for it.
    Heal {
        target: EntityId,
        amount: f64,
    },
    HealHealth {
        health: EntityId,
        amount: f64,
    },
    /// Gives the dead these points, and does nothing for the living.
    Revive {
        health: EntityId,
        points: f64,
    },
    /// This revives the dead too.
    SetHealth {
        health: EntityId,
        points: f64,
    },
    SetMaxHealth {
        health: EntityId,
        max: f64,
    },
    /// The second half of the routines' stage, after the bodies have been placed.
    FollowRoutines {
        delta: f64,
    },
    /// Answers [`Request::CanSee`].
    ReportSight {
        brain: EntityId,
        seen: Option<EntityId>,
        delta: f64,
    },
    /// Starts the first of a brain's attempts that can be made.
    Act(Box<Plan>),
    /// Answers [`Request::TryAction`].
    FinishAction {
        plan: Box<Plan>,
        is_done: bool,
    },
    /// Sets an explosive off now, or after those that wait in a chain reaction.
    Detonate {
        explosive: EntityId,
    },
    /// The same, unless its fuse has been put out meanwhile.
    BurnOut {
        explosive: EntityId,
    },
    ContinueChain {
        index: usize,
    },
    /// Runs status effects up to the clock's time, from the first of these sheets on.
    ContinueEffects(Box<EffectQueue>),
    /// Tells a brain's allies within a radius of trouble at a point.
    Alert {
        brain: EntityId,
        radius: f32,
        point: Vec3,
    },
    SetDoor {
        door: EntityId,
        is_open: bool,
    },
    /// `bag` is the inventory that takes the items.
    Collect {
        pickup: EntityId,
        collector: EntityId,
        bag: Option<EntityId>,
    },
}

#[derive(Clone, Debug)]
pub enum Event {
    ClockAdvanced(Changes),
    Arrived {
        character: EntityId,
    },
    /// `speed` is that of its fall, in metres a second.
    Landed {
        character: EntityId,
        speed: f32,
    },
    LeftFloor {
        character: EntityId,
    },
    HitCeiling {
        character: EntityId,
    },
    AgentsArrived {
        crowd: EntityId,
        agents: Vec<i64>,
    },
    /// No route leads to its goal.
    GoalUnreachable {
        character: EntityId,
    },
    AgentsStranded {
        crowd: EntityId,
        agents: Vec<i64>,
    },
    /// The body is a character, or else the crowd of the agent.
    LinkEntered {
        body: EntityId,
        agent: Option<i64>,
        crossing: Crossing,
    },
    LinkExited {
        body: EntityId,
        agent: Option<i64>,
        crossing: Crossing,
    },
    BrainStateChanged {
        brain: EntityId,
        state: State,
        previous: State,
    },
    Acted {
        brain: EntityId,
        action: Action,
        target: EntityId,
    },
    /// It attacks in this many seconds, if it still can.
    WindingUp {
        brain: EntityId,
        action: Action,
        target: EntityId,
        seconds: f32,
    },
    /// A wind-up has ended with no attack.
    AttackMissed {
        brain: EntityId,
        action: Action,
    },
    Heard {
        brain: EntityId,
        point: Vec3,
        source: Option<EntityId>,
    },
    /// `ally` is the body that raised the alarm.
    Alerted {
        brain: EntityId,
        point: Vec3,
        ally: EntityId,
    },
    /// A tree's leaf has attacked.
    LeafActed {
        leaf: EntityId,
        target: EntityId,
    },
    TaskChanged {
        routine: EntityId,
        task: String,
    },
    /// An NPC has finished one work period.
    Yielded {
        routine: EntityId,
        item: String,
    },
    /// Its speaker has gone.
    TalkEnded {
        routine: EntityId,
    },
    /// A routine's stops make no timetable.
    TimetableRefused(TimetableError),
    ShotBounced {
        projectiles: EntityId,
        hit: Hit,
    },
    /// A shot has ended or pierced something, and its damage follows.
    ShotHit {
        projectiles: EntityId,
        hit: Hit,
        damage: f64,
        shooter: Option<EntityId>,
    },
    /// A hitbox has struck, and its damage follows.
    Struck {
        hitbox: EntityId,
        target: EntityId,
        amount: f64,
    },
    /// It has been removed.
    AgentDied {
        crowd: EntityId,
        agent: i64,
        feet: Vec3,
    },
    /// The target is the crowd.
    AgentHit {
        agent: i64,
        damage: Damage,
    },
    /// The target is a health or a hitbox, and the amount is what it took.
    Damaged(Damage),
    HealthChanged {
        health: EntityId,
    },
    Died {
        health: EntityId,
    },
    Revived {
        health: EntityId,
    },
    /// A value of each of these has changed.
    SheetsChanged(Vec<EntityId>),
    /// A sheet has gained its first effect or modifier with this name.
    EffectAdded {
        sheet: EntityId,
        name: String,
    },
    /// Each of these sheets has lost its last effect or modifier with that name.
    EffectsEnded(Vec<(EntityId, String)>),
    /// This comes before an explosion's damage, for the host to throw what only it knows of.
    Exploded(Box<Explosion>),
    /// This comes after that damage.
    Detonated {
        explosive: EntityId,
    },
    DoorMoved {
        door: EntityId,
        is_open: bool,
    },
    /// The bodies in a trigger are not those of the last tick.
    TriggerChanged {
        trigger: EntityId,
    },
    TriggerEntered {
        trigger: EntityId,
        body: EntityId,
    },
    /// A pickup has given something. This comes before anything else hears of it.
    PickupChanged {
        pickup: EntityId,
        is_spent: bool,
    },
    InventoryChanged {
        bag: EntityId,
    },
    Collected {
        pickup: EntityId,
        collector: EntityId,
    },
    Request(Request),
    /// The host applies this command when its turn comes.
    Then(Command),
}

/// What only the host can do, because it needs a script or a change to the scene. Angles are in radians.
#[derive(Clone, Debug)]
pub enum Request {
    /// The host answers with [`Command::ReportSight`].
    CanSee {
        brain: EntityId,
        body: EntityId,
        target: EntityId,
        delta: f64,
    },
    /// For the plan's first attempt. The host answers with [`Command::FinishAction`].
    TryAction(Box<Plan>),
    /// The target is the entity that overrides it.
    TakeDamage(Damage),
    /// The target is a health. The host may change the hit, and answers with [`Command::AcceptDamage`] unless it cancels it.
    FilterDamage(Damage),
    Heal {
        target: EntityId,
        amount: f64,
    },
    /// With no point, the body is to stay where it is.
    MoveToward {
        body: EntityId,
        point: Option<Vec3>,
        delta: f64,
    },
    /// Turns a body towards a point for one tick, through its override if `is_overridden`.
    Face {
        body: EntityId,
        point: Vec3,
        delta: f64,
        is_overridden: bool,
    },
    /// Moves a body that has no physics.
    Slide {
        body: EntityId,
        origin: Vec3,
    },
    Teleport {
        body: EntityId,
        origin: Vec3,
    },
    /// For a body whose route leads through it.
    OpenDoor {
        door: EntityId,
    },
    /// Makes a character float.
    TakeOff {
        body: EntityId,
    },
    /// Pitches a brain about its own x.
    Tilt {
        brain: EntityId,
        angle: f32,
    },
    /// Pushes a body that the host moves, at a point. It lies `way` from the blast, and feels `share` of it.
    Throw {
        body: EntityId,
        blast: Blast,
        way: Vec3,
        share: f32,
        point: Vec3,
    },
}

impl From<Request> for Event {
    fn from(request: Request) -> Self {
        Self::Request(request)
    }
}

impl From<Command> for Event {
    fn from(command: Command) -> Self {
        Self::Then(command)
    }
}
