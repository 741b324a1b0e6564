// The head-locked window and the goal's tick. The window runs from -1 to 1, with y up.

struct Placement {
    clip_from_window: mat4x4<f32>,
    // The unit vector toward the tick, or zero for none.
    tick: vec4<f32>,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

const TICK_FROM = 1.08;
const TICK_TO = 1.22;
const TICK_HALF_WIDTH = 0.025;
const AMBER = vec3(0.9, 0.4, 0.0);

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) at: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Point {
    let at = (vec2(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0) * TICK_TO;
    return Point(placement.clip_from_window * vec4(at, 0.0, 1.0), at);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4<f32> {
    let ring = max(abs(point.at.x), abs(point.at.y));
    let inside = textureSampleLevel(picture, bilinear, point.at * vec2(0.5, -0.5) + 0.5, 0.0).rgb;
    let tick = placement.tick.xy;
    let on_tick = ring > TICK_FROM && dot(point.at, tick) > 0.0
        && abs(point.at.x * tick.y - point.at.y * tick.x) < TICK_HALF_WIDTH;
    return vec4(select(select(vec3(0.0), AMBER, on_tick), inside, ring <= 1.0), 1.0);
}
