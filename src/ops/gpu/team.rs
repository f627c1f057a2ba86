//! Reductions along a row, by a team of neighbouring units.
//!
//! They go through shared memory, since subgroup operations are optional in wgpu. Every unit of the
//! cube must reach them, so a team with no row takes part with an empty range.

use cubecl::prelude::*;

use super::buffer::UNITS;

/// The units in a team.
pub(super) const TEAM: usize = 32;

/// The sum, or the maximum, of `value` over this unit's team.
#[cube]
fn reduce(value: f32, #[comptime] maximum: bool) -> f32 {
    let mut values = Shared::<[f32]>::new_slice(UNITS);
    let unit = UNIT_POS as usize;
    values[unit] = value;
    sync_cube();
    let first = unit - unit % TEAM;
    let mut result = values[first];
    for other in first + 1..first + TEAM {
        if maximum {
            result = max(result, values[other]);
        } else {
            result += values[other];
        }
    }
    sync_cube();
    result
}

#[cube]
pub(super) fn team_sum(value: f32) -> f32 {
    reduce(value, false)
}

#[cube]
pub(super) fn team_max(value: f32) -> f32 {
    reduce(value, true)
}
