//! A client repeats the host's signals and shots.

use loam_core::base::EntityId;
use loam_core::gameplay::combat::{DamageType, Shot};
use loam_core::net::{Happening, Id, SharedDamage};
use loam_core::sim::Damage;

use super::nodes;
use crate::nodes::combat::damage;
use crate::support::convert::ToCore;
use crate::support::{GodotScene, runtime, sharing};

fn entity_of(id: Id) -> Option<EntityId> {
    Some(nodes::node_of(id)?.instance_id().to_core())
}

/// Before the records that came with it. An agent that has died is to fall, where any other just goes.
pub fn prepare(happening: &Happening) {
    let Happening::Signal { node, name, arguments, .. } = happening else { return };
    let agent = arguments
        .first()
        .filter(|_| name == "agent_died")
        .and_then(|it| nodes::to_variant(it)?.try_to().ok());
    if let Some((crowd, agent)) = agent.and(entity_of(*node)).zip(agent) {
        runtime::simulation(|sim| sim.entities.crowds.get_mut(crowd)?.bury(agent));
    }
}

/// It may run any script.
pub fn repeat(happening: &Happening) -> Option<()> {
    match happening {
        Happening::Signal { node, name, arguments, hit, .. } => {
            let mut node =
                nodes::node_of(*node).filter(|it| sharing::is_relayed(name) && it.has_signal(name))?;
            // Its own player's moves are made here too.
            (name != "ceiling_hit" || !sharing::is_own(&node)).then_some(())?;
            let arguments: Vec<_> = arguments.iter().map(nodes::to_variant).collect::<Option<_>>()?;
            let hit = hit.as_ref().map(|it| to_damage(it, node.instance_id().to_core()));
            let mut emit = || _ = node.emit_signal(name, &arguments);
            match hit {
                Some(hit) => damage::with_current(hit, false, emit),
                None => emit(),
            }
        }
        Happening::Launch { node, shot, shooter, target } => {
            let shot = Shot::new(shot.position, shot.velocity, shot.range, shot.damage).ok()?;
            let (launcher, bodies) = (entity_of(*node)?, [shooter, target].map(|it| it.and_then(entity_of)));
            runtime::simulation(|sim| {
                sim.entities
                    .projectiles
                    .contains(launcher)
                    .then(|| sim.fire(&GodotScene, launcher, shot, bodies))
            });
        }
        Happening::ClearShots { node } => {
            let launcher = entity_of(*node)?;
            runtime::simulation(|sim| sim.entities.projectiles.get_mut(launcher).map(|it| it.clear()));
        }
    }
    Some(())
}

fn to_damage(hit: &SharedDamage, target: EntityId) -> Damage {
    let SharedDamage { amount, point, direction, is_periodic, .. } = *hit;
    Damage {
        kind: DamageType::new(&hit.kind).unwrap_or_default(),
        point,
        direction,
        is_periodic,
        ..Damage::new(target, amount, hit.source.and_then(entity_of))
    }
}
