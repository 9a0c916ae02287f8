"""How discs slide and collide. Advice, drills and the simulator all use this one physics."""
