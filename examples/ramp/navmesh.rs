//! From Bevy's meshes to the triangles that can be walked on, with `rerecast`.

use bevy::prelude::*;
use rerecast::{AreaType, ConfigBuilder, DetailNavmesh, HeightfieldBuilder, TriMesh};

pub(crate) fn triangles_of(mesh: &Mesh) -> Result<Vec<[Vec3; 3]>> {
    Ok(mesh.triangles()?.map(|triangle| triangle.vertices).collect())
}

pub(crate) fn bake(triangles: &[[Vec3; 3]]) -> Result<Vec<[Vec3; 3]>> {
    let mut level = TriMesh {
        vertices: triangles.iter().flatten().map(|&corner| corner.into()).collect(),
        indices: (0..triangles.len() as u32).map(|index| uvec3(0, 1, 2) + 3 * index).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; triangles.len()],
    };
    let aabb = level.compute_aabb().ok_or("the level has no triangles")?;
    // Each monster keeps its own radius from the edges, so the navmesh needs hardly any margin.
    let config = ConfigBuilder {
        aabb,
        agent_radius: 0.1,
        cell_size_fraction: 1.0,
        cell_height_fraction: 4.0,
        walkable_climb: 0.3,
        ..default()
    }
    .build();
    level.mark_walkable_triangles(config.walkable_slope_angle);

    let mut voxels =
        HeightfieldBuilder { aabb, cell_size: config.cell_size, cell_height: config.cell_height }.build()?;
    voxels.populate_from_trimesh(level, config.walkable_height, config.walkable_climb)?;
    let mut open = voxels.into_compact(config.walkable_height, config.walkable_climb)?;
    open.erode_walkable_area(config.walkable_radius);
    open.build_distance_field();
    open.build_regions(0, config.min_region_area, config.merge_region_area)?;
    let outlines = open.build_contours(config.max_simplification_error, 0, config.contour_flags);
    let polygons = outlines.into_polygon_mesh(config.max_vertices_per_polygon)?;
    let navmesh = DetailNavmesh::new(&polygons, &open, config.detail_sample_dist, config.detail_sample_max_error)?;

    let of_part = |part: &rerecast::SubMesh| {
        let corners = &navmesh.vertices[part.base_vertex_index as usize..];
        let triangles = &navmesh.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
        triangles.iter().map(|triangle| triangle.map(|corner| corners[usize::from(corner)]))
    };
    Ok(navmesh.meshes.iter().flat_map(of_part).collect())
}
