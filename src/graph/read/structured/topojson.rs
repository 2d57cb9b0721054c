//! TopoJSON (<https://github.com/topojson/topojson-specification>): rings are sequences of shared arcs.

use std::cell::Cell;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::document::Document;
use super::geojson::Position;
use super::map::{Map, PolygonParser, parse_required_array, parse_type};
use crate::Stop;
use crate::graph::geometry::Point;
use crate::input::{describe_unknown_name, quote_excerpt};

/// Maps quantized coordinates to real ones. Its presence also means that the arcs are delta-encoded.
#[derive(Deserialize)]
struct Transform {
    scale: [f64; 2],
    translate: [f64; 2],
}

/// Parses the layer named `layer`, or else the only one with polygons. Objects that are single geometries form one.
pub(super) fn parse<'a>(root: &'a RawValue, layer: Option<&str>, document: &Document<'a>) -> Result<Map, Stop> {
    let topology = document.parse_object(root)?;
    let transform = topology.find("transform", document)?;
    let transform: Option<Transform> = transform.map(|value| document.parse_json(value.get())).transpose()?;
    let arcs = parse_required_array(&topology, "arcs", root, document)?.into_iter();
    let arcs =
        arcs.map(|arc| document.parse_json(arc.get()).map(|positions| decode_arc(positions, transform.as_ref())));
    let parser = ArcParser { arcs: arcs.try_collect()?, point_count: Cell::new(0) };
    let objects = topology.find("objects", document)?;
    let objects =
        document.parse_object(objects.ok_or_else(|| document.input.error("the member \"objects\" is missing"))?)?;
    if let Some(name) = layer.filter(|name| objects.0.iter().all(|(key, _)| key != name)) {
        let names = objects.0.iter().map(|(key, _)| key.as_str());
        return Err(document.input.error(describe_unknown_name("layer", name, names)));
    }

    let (mut layers, mut single_geometries, mut single_names) = (Vec::new(), Map::default(), Vec::new());
    for (name, value) in objects.0.iter().filter(|(name, _)| layer.is_none_or(|layer| layer == name)) {
        let object = document.parse_object(value)?;
        if parse_type(&object, document)? == "geometrycollection" {
            let mut map = Map::default();
            for geometry in parse_required_array(&object, "geometries", value, document)? {
                map.add_feature(&document.parse_object(geometry)?, "", Some(geometry), &parser, document)?;
            }
            layers.push((quote_excerpt(name), map));
        } else {
            single_geometries.add_feature(&object, name, Some(value), &parser, document)?;
            single_names.push(quote_excerpt(name));
        }
    }
    layers.push((single_names.join(", "), single_geometries));
    layers.retain(|(_, map)| !map.is_empty());
    if layers.len() > 1 {
        let names = layers.iter().take(10).map(|(name, _)| name).join(", ");
        let error = document.input.error(format!("the topology has several layers of polygons: {names}"));
        return Err(error.with_hint("layer", "NAME"));
    }
    let mut map = layers.pop().map(|(_, map)| map).unwrap_or_default();
    map.grid_step = transform.map(|transform| transform.scale[0].abs().max(transform.scale[1].abs()));
    Ok(map)
}

fn decode_arc(positions: Vec<Position>, transform: Option<&Transform>) -> Vec<Point> {
    let mut sum = [0.0; 2];
    let decode_position = |Position(point)| {
        let Some(Transform { scale, translate }) = transform else { return point };
        sum = [sum[0] + point[0], sum[1] + point[1]];
        [0, 1].map(|axis| sum[axis] * scale[axis] + translate[axis])
    };
    positions.into_iter().map(decode_position).collect()
}

struct ArcParser {
    arcs: Vec<Vec<Point>>,
    /// The number of points in all rings so far, which repeated arcs can make far larger than the file.
    point_count: Cell<usize>,
}

impl<'a> PolygonParser<'a> for ArcParser {
    const MEMBER: &'static str = "arcs";

    fn parse_ring(&self, ring: &'a RawValue, document: &Document<'a>) -> Result<Vec<Point>, Stop> {
        let mut points = Vec::new();
        for index in document.parse_json::<Vec<i64>>(ring.get())? {
            // A negative index is the one's complement of an arc that is traversed backward.
            let Some(arc) = self.arcs.get(index.max(!index) as usize) else {
                let cause = format!("the arc index {index} is out of range: there are {} arcs", self.arcs.len());
                return Err(document.error_at(ring.get(), cause));
            };
            document.poll()?;
            self.point_count.update(|count| count + arc.len());
            document.input.limits.check_memory((self.point_count.get() * size_of::<Point>()) as u64, "the map")?;
            if index < 0 { points.extend(arc.iter().rev()) } else { points.extend(arc) }
        }
        Ok(points)
    }
}
