//! Turns the features of a GeoJSON or TopoJSON file into named regions and their borders.

use itertools::Itertools;
use serde_json::value::RawValue;

use super::StructuredOptions;
use super::document::{Document, Object};
use crate::Stop;
use crate::graph::borders::{Polygon, find_borders, unwrap_longitudes};
use crate::graph::builder::{Direction, GraphBuilder};
use crate::graph::geometry::{Geometry, Point};
use crate::graph::vertex_names::disambiguate_names;
use crate::input::{describe_unknown_name, quote_excerpt};

/// Properties that usually hold a region's name, in order of preference and in any letter case.
const NAME_FIELDS: [&str; 9] = ["name", "name_en", "admin", "shapename", "nom", "nombre", "nome", "naam", "label"];
/// Properties that usually hold its identifier, for a feature without `id`.
const ID_FIELDS: [&str; 6] = ["id", "geoid", "geo_id", "fips", "iso_a3", "code"];
/// Each candidate for the name takes a pass over the features. Natural Earth has about 40.
const MAX_NAME_CANDIDATES: usize = 100;
/// Far above any map's coordinates, and low enough that no length or area overflows.
const MAX_COORDINATE: f64 = 1e15;

/// The features that have an area.
#[derive(Default)]
pub(super) struct Map {
    regions: Vec<Vec<Polygon>>,
    labels: Vec<Labels>,
    /// The number of features without an area: points, lines and empty geometries.
    skipped_count: usize,
    /// The quantization step of the coordinates, if the file states one.
    pub grid_step: Option<f64>,
}

struct Labels {
    id: String,
    properties: Vec<(String, String)>,
}

impl Labels {
    fn get(&self, field: Option<&str>) -> &str {
        self.properties.iter().find(|(key, _)| Some(&**key) == field).map_or("", |(_, value)| value)
    }
}

/// Converts the polygon coordinates of one format.
pub(super) trait PolygonParser<'a> {
    /// The member of a geometry that holds its rings.
    const MEMBER: &'static str;

    fn parse_ring(&self, ring: &'a RawValue, document: &Document<'a>) -> Result<Vec<Point>, Stop>;
}

impl Map {
    pub(super) fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// Adds the feature with the `id` and `properties` of `feature`, and the polygons of `geometry`.
    pub(super) fn add_feature<'a>(
        &mut self,
        feature: &Object<'a>,
        default_id: &str,
        geometry: Option<&'a RawValue>,
        parser: &impl PolygonParser<'a>,
        document: &Document<'a>,
    ) -> Result<(), Stop> {
        let mut polygons = Vec::new();
        if let Some(geometry) = geometry {
            collect_polygons(geometry, parser, document, 0, &mut polygons)?;
        }
        if polygons.is_empty() {
            self.skipped_count += 1;
            return Ok(());
        }
        let id = feature.find("id", document)?.map(|id| document.parse_text(id)).transpose()?;
        let mut properties = Vec::new();
        // PHP writes an empty object as `[]`.
        if let Some(members) = feature.find("properties", document)?.filter(|members| members.get() != "[]") {
            for (key, value) in document.parse_object(members)?.0 {
                properties.push((key, document.parse_text(value)?.trim().to_owned()));
            }
        }
        self.regions.push(polygons);
        self.labels.push(Labels { id: id.as_deref().unwrap_or(default_id).to_owned(), properties });
        Ok(())
    }

    pub(super) fn add_to(mut self, builder: &mut GraphBuilder, options: &StructuredOptions) -> Result<(), Stop> {
        let input = builder.input();
        if self.is_empty() {
            return Err(input.error("no feature is a Polygon or a MultiPolygon"));
        }
        if let Some(tolerance) = options.border_tolerance.filter(|value| !(0.0..=MAX_COORDINATE).contains(value)) {
            return Err(input.error(format!("invalid border tolerance {tolerance}: expected a distance of 0 or more")));
        }
        if self.skipped_count > 0 {
            let feature_count = self.regions.len() + self.skipped_count;
            input.warn(format!("{} of {feature_count} features have no area and are not regions", self.skipped_count));
        }
        let names = self.compute_names(options.name_field, builder)?;

        if let Some(name) = options.weight_field {
            let fields = self.list_fields();
            let field = match_field(&fields, name)
                .ok_or_else(|| input.error(describe_unknown_name("property", name, fields.iter().copied())))?;
            builder.set_vertex_weights(self.labels.iter().map(|labels| labels.get(Some(field)).to_owned()).collect());
            builder.add_summary_field("weight_field", field);
        }

        unwrap_longitudes(&mut self.regions);
        let borders = find_borders(&self.regions, self.grid_step, options.border_tolerance, &input.limits)?;
        if let Some(((a, b), gap)) = borders.near_miss {
            let [a, b] = [a, b].map(|region| quote_excerpt(&names[region as usize]));
            let error = input.error(format!("no two regions touch, but {a} and {b} run along each other across a gap"));
            return Err(error.with_hint("border_tolerance", format!("{gap:.1e} to close such gaps, or 0 to keep them")));
        }
        builder.set_vertex_names(names)?;
        for (a, b) in borders.pairs {
            builder.add_edge(a, b, Direction::Undirected, 0)?;
        }
        let rounded_tolerance = format!("{:.1e}", borders.tolerance).parse().ok();
        builder.add_summary_field("border_tolerance", options.border_tolerance.or(rounded_tolerance));
        let outlines = self.regions.into_iter().map(|polygons| polygons.into_iter().flatten().collect());
        builder.set_geometry(Geometry::Map(outlines.collect()));
        Ok(())
    }

    /// The distinct property names.
    fn list_fields(&self) -> Vec<&str> {
        self.labels.iter().flat_map(|labels| &labels.properties).map(|(key, _)| key.as_str()).unique().collect()
    }

    /// A distinct name for each region.
    fn compute_names(&self, requested_field: Option<&str>, builder: &mut GraphBuilder) -> Result<Vec<String>, Stop> {
        let fields = self.list_fields();
        let find_field = |name: &str| match_field(&fields, name);
        let name_field = match requested_field {
            Some(name) if find_field(name).is_none() && !name.eq_ignore_ascii_case("id") => {
                let known_fields = ["id"].into_iter().chain(fields.iter().copied());
                return Err(builder.input().error(describe_unknown_name("property", name, known_fields)));
            }
            Some(name) => find_field(name),
            None => NAME_FIELDS.into_iter().find_map(find_field).or_else(|| {
                // Of `NAME_0`, `NAME_1` and so on, the first with the most distinct values.
                let count_values =
                    |field: &&str| self.labels.iter().map(|labels| labels.get(Some(field))).unique().count();
                let candidates = fields.iter().copied().filter(|field| field.to_lowercase().contains("name"));
                candidates.take(MAX_NAME_CANDIDATES).collect_vec().into_iter().rev().max_by_key(count_values)
            }),
        };
        if let Some(field) = name_field {
            builder.add_summary_field("name_field", field);
        }
        let id_field = ID_FIELDS.into_iter().find_map(find_field);
        let to_name_and_id = |labels: &Labels| {
            let id = if labels.id.is_empty() { labels.get(id_field) } else { &labels.id };
            (labels.get(name_field).to_owned(), id.to_owned())
        };
        Ok(disambiguate_names(&self.labels.iter().map(to_name_and_id).collect_vec()))
    }
}

/// The element of `fields` that equals `name`, or else that equals it in any letter case.
fn match_field<'a>(fields: &[&'a str], name: &str) -> Option<&'a str> {
    let exact_match = fields.iter().find(|field| **field == name);
    exact_match.or_else(|| fields.iter().find(|field| field.eq_ignore_ascii_case(name))).copied()
}

/// The member `type` of `object` in lowercase, or an empty string if it is `null` or missing.
pub(super) fn parse_type<'a>(object: &Object<'a>, document: &Document<'a>) -> Result<String, Stop> {
    let name = object.find("type", document)?.map(|name| document.parse_text(name)).transpose()?;
    Ok(name.unwrap_or_default().to_ascii_lowercase())
}

/// The elements of the array that must be the member `key` of `object`, which was parsed from `value`.
pub(super) fn parse_required_array<'a>(
    object: &Object<'a>,
    key: &str,
    value: &RawValue,
    document: &Document<'a>,
) -> Result<Vec<&'a RawValue>, Stop> {
    let member = object.find(key, document)?;
    document
        .parse_array(member.ok_or_else(|| document.error_at(value.get(), format!("the member {key:?} is missing")))?)
}

fn collect_polygons<'a, P: PolygonParser<'a>>(
    geometry: &'a RawValue,
    parser: &P,
    document: &Document<'a>,
    depth: usize,
    polygons: &mut Vec<Polygon>,
) -> Result<(), Stop> {
    document.check_depth(geometry.get(), depth)?;
    let object = document.parse_object(geometry)?;
    let parse_member = |key| parse_required_array(&object, key, geometry, document);
    let ring_lists = match parse_type(&object, document)?.as_str() {
        "polygon" => vec![parse_member(P::MEMBER)?],
        "multipolygon" => {
            parse_member(P::MEMBER)?.into_iter().map(|rings| document.parse_array(rings)).try_collect()?
        }
        "geometrycollection" => {
            let mut members = parse_member("geometries")?.into_iter();
            return members.try_for_each(|member| collect_polygons(member, parser, document, depth + 1, polygons));
        }
        "point" | "multipoint" | "linestring" | "multilinestring" => return Ok(()),
        "" if object.find(P::MEMBER, document)?.is_none() => return Ok(()),
        name => return Err(document.error_at(geometry.get(), format!("unknown geometry type {}", quote_excerpt(name)))),
    };
    for rings in ring_lists {
        let mut polygon = Polygon::new();
        for ring in rings {
            let points = parser.parse_ring(ring, document)?;
            if let Some(coordinate) = points.iter().flatten().find(|c| !(0.0..=MAX_COORDINATE).contains(&c.abs())) {
                let cause = format!("the coordinate {coordinate:e} exceeds the limit of {MAX_COORDINATE:e}");
                return Err(document.error_at(ring.get(), cause));
            }
            // Simplification reduces small islands and holes to fewer than three points.
            if points.len() > 2 {
                polygon.push(points);
            }
        }
        if !polygon.is_empty() {
            polygons.push(polygon);
        }
    }
    Ok(())
}
