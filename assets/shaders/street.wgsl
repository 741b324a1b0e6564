// The street as a camera sees it: flat-shaded solids, patterns drawn from position, sun and sky.

struct View {
    clip_from_world: mat4x4<f32>,
    // Takes (x, y, 1) in clip space to the direction of that pixel's ray.
    ray_from_clip: mat4x4<f32>,
    // w is the angle that one pixel covers, in radians.
    eye_m: vec4<f32>,
}

struct Light {
    shadow_from_world: mat4x4<f32>,
    // w is the sun's strength.
    to_sun: vec4<f32>,
    // w is the strength of the sky's light.
    sky: vec4<f32>,
    // x is the width of one texel of the shadow map.
    texel_m: vec4<f32>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var<uniform> light: Light;
@group(1) @binding(1) var shadow_map: texture_depth_2d;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;

// x is 1 if the texture's transparent parts are holes.
@group(2) @binding(0) var<uniform> skin: vec4<f32>;
@group(2) @binding(1) var skin_texture: texture_2d<f32>;
@group(2) @binding(2) var skin_sampler: sampler;

// The numbers of `Finish`.
const PAVING = 1u;
const ROUGH = 2u;
const BRICK = 3u;
const GLASS = 4u;
const GLOWING = 5u;

struct Corner {
    @location(0) position_m: vec3<f32>,
    @location(1) normal: vec4<f32>,
    // sRGB, then the finish in the low four bits and the label's flags in the high four.
    @location(2) paint: vec4<u32>,
    @location(6) uv: vec2<f32>,
    // The rows of `world_from_thing`.
    @location(3) row_x: vec4<f32>,
    @location(4) row_y: vec4<f32>,
    @location(5) row_z: vec4<f32>,
    @builtin(instance_index) thing: u32,
}

fn to_world(corner: Corner, local: vec4<f32>) -> vec3<f32> {
    return vec3(dot(corner.row_x, local), dot(corner.row_y, local), dot(corner.row_z, local));
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) shadow_uvz: vec3<f32>,
    // Coordinates along the face, and the pixel's distance along the optical axis.
    @location(1) pattern_m: vec3<f32>,
    // w is the finish.
    @location(2) @interpolate(flat) colour: vec4<f32>,
    // Light from the sky, light from the sun, and 1 for a level face.
    @location(3) @interpolate(flat) lit: vec3<f32>,
}

fn to_surface(corner: Corner) -> Surface {
    let world_m = to_world(corner, vec4(corner.position_m, 1.0));
    let normal = to_world(corner, vec4(corner.normal.xyz, 0.0));
    let is_level = abs(normal.y) > 0.7;
    let along_m = select(corner.position_m.x, corner.position_m.z, abs(corner.normal.x) > 0.7);
    // Looking up the shadow a little off the face keeps the face from shading itself.
    let shadow = light.shadow_from_world * vec4(world_m + normal * 2.0 * light.texel_m.x, 1.0);

    var out: Surface;
    out.clip = view.clip_from_world * vec4(world_m, 1.0);
    out.shadow_uvz = vec3(shadow.xy * vec2(0.5, -0.5) + 0.5, shadow.z);
    out.pattern_m = vec3(
        select(vec2(along_m, corner.position_m.y), corner.position_m.xz, is_level),
        out.clip.w,
    );
    out.colour = vec4(pow(vec3<f32>(corner.paint.rgb) / 255.0, vec3(2.2)), f32(corner.paint.a & 15u));
    out.lit = vec3(
        light.sky.w * (0.75 + 0.25 * normal.y + 0.08 * normal.x),
        light.to_sun.w * max(dot(normal, light.to_sun.xyz), 0.0),
        f32(is_level),
    );
    return out;
}

@vertex
fn surface_vertex(corner: Corner) -> Surface {
    return to_surface(corner);
}

// A textured face has no pattern, so its texture coordinates take that place.
@vertex
fn textured_vertex(corner: Corner) -> Surface {
    var out = to_surface(corner);
    out.pattern_m = vec3(corner.uv, out.pattern_m.z);
    return out;
}

// A number from -0.5 to 0.5 for each cell of a grid.
fn speckle(cell: vec2<f32>) -> f32 {
    let whole = bitcast<vec2<u32>>(vec2<i32>(cell));
    let mixed = (whole.x * 0x9e3779b1u) ^ (whole.y * 0x85ebca77u);
    return f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 24u) / 255.0 - 0.5;
}

// How much lighter or darker the finish makes this pixel. Detail fades before it would shimmer.
fn pattern(surface: Surface, finish: u32) -> f32 {
    let distance_m = surface.pattern_m.z;
    let slant = mix(1.0, max(distance_m / 1.6, 1.0), surface.lit.z);
    let pixel_m = distance_m * view.eye_m.w * slant;

    let is_brick = finish == BRICK;
    let is_rough = finish == ROUGH;
    let cell_m = select(select(vec2(0.6), vec2(0.3, 0.1), is_brick), vec2(0.05), is_rough);
    var place = surface.pattern_m.xy / cell_m;
    place.x += select(0.0, 0.5 * floor(place.y), is_brick);
    let to_joint_m = (0.5 - abs(fract(place) - 0.5)) * cell_m;
    let joint = saturate((0.008 - min(to_joint_m.x, to_joint_m.y)) / pixel_m + 0.5)
        * min(0.016 / pixel_m, 1.0);
    let joint_shade = select(select(-0.4, 0.45, is_brick), 0.0, is_rough);
    let variety = select(0.12, 0.28, is_brick || is_rough);
    let detail = speckle(floor(place)) * variety + joint * joint_shade;
    let has_pattern = finish == PAVING || is_brick || is_rough;
    return 1.0 + select(0.0, detail * saturate(1.3 - pixel_m / cell_m.y), has_pattern);
}

fn haze() -> vec3<f32> {
    return mix(light.sky.rgb, vec3(0.9) * min(light.sky.w + 0.4, 1.0), 0.65);
}

fn shade(surface: Surface, detail: vec3<f32>) -> vec4<f32> {
    let finish = u32(surface.colour.w);
    let uvz = surface.shadow_uvz;
    let in_map = all(abs(uvz.xy - 0.5) < vec2(0.5));
    let sunlit = select(1.0, textureSampleCompareLevel(shadow_map, shadow_sampler, uvz.xy, uvz.z), in_map);
    let lit = surface.lit.x * vec3(0.94, 0.98, 1.08) + surface.lit.y * sunlit * vec3(1.06, 1.0, 0.88);
    var colour = surface.colour.rgb * detail * lit;
    colour = select(colour, mix(colour, light.sky.rgb * lit, 0.15), finish == GLASS);
    colour = select(colour, surface.colour.rgb, finish == GLOWING);
    let far = max(surface.pattern_m.z - 15.0, 0.0);
    return vec4(mix(colour, haze(), far / (far + 400.0)), 1.0);
}

@fragment
fn surface_fragment(surface: Surface) -> @location(0) vec4<f32> {
    return shade(surface, vec3(pattern(surface, u32(surface.colour.w))));
}

@fragment
fn textured_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let texel = textureSample(skin_texture, skin_sampler, surface.pattern_m.xy);
    if skin.x > 0.0 && texel.a < 0.5 {
        discard;
    }
    return shade(surface, texel.rgb);
}

struct Sky {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
}

// One triangle that covers the picture, infinitely far away.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Sky(vec4(corner, 0.0, 1.0), (view.ray_from_clip * vec4(corner, 1.0, 0.0)).xyz);
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4<f32> {
    return vec4(mix(haze(), light.sky.rgb, saturate(2.5 * normalize(sky.ray).y)), 1.0);
}

struct Label {
    @builtin(position) clip: vec4<f32>,
    @location(0) @interpolate(flat) label: u32,
}

// Also draws the shadow map, which needs only the position.
@vertex
fn label_vertex(corner: Corner) -> Label {
    let world_m = to_world(corner, vec4(corner.position_m, 1.0));
    return Label(view.clip_from_world * vec4(world_m, 1.0), (corner.thing << 4u) | (corner.paint.a >> 4u));
}

@fragment
fn label_fragment(in: Label) -> @location(0) u32 {
    return in.label;
}
