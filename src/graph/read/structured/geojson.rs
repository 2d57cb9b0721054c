//! GeoJSON (RFC 7946): each feature with an area is a region.

use std::fmt;

use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::document::{Document, is_array};
use super::map::{Map, PolygonParser, parse_required_array, parse_type};
use crate::Stop;
use crate::graph::geometry::Point;

/// Parses a feature collection, a geometry collection, an array of features or geometries, or a single one.
pub(super) fn parse<'a>(root: &'a RawValue, document: &Document<'a>) -> Result<Map, Stop> {
    let items = if is_array(root) {
        document.parse_array(root)?
    } else {
        let object = document.parse_object(root)?;
        match parse_type(&object, document)?.as_str() {
            "featurecollection" => parse_required_array(&object, "features", root, document)?,
            "geometrycollection" => parse_required_array(&object, "geometries", root, document)?,
            _ => vec![root],
        }
    };
    let mut map = Map::default();
    for item in items {
        let object = document.parse_object(item)?;
        let is_feature = matches!(parse_type(&object, document)?.as_str(), "feature" | "");
        let geometry = if is_feature { object.find("geometry", document)? } else { Some(item) };
        map.add_feature(&object, "", geometry, &CoordinateParser, document)?;
    }
    Ok(map)
}

struct CoordinateParser;

impl<'a> PolygonParser<'a> for CoordinateParser {
    const MEMBER: &'static str = "coordinates";

    fn parse_ring(&self, ring: &'a RawValue, document: &Document<'a>) -> Result<Vec<Point>, Stop> {
        Ok(document.parse_json::<Vec<Position>>(ring.get())?.into_iter().map(|position| position.0).collect())
    }
}

/// The first two numbers of a position. An altitude may follow them.
pub(super) struct Position(pub Point);

impl<'a> Deserialize<'a> for Position {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct PositionVisitor;

        impl<'a> Visitor<'a> for PositionVisitor {
            type Value = Position;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a position [x, y]")
            }

            fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Position, A::Error> {
                let x = access.next_element()?.ok_or_else(|| A::Error::invalid_length(0, &self))?;
                let y = access.next_element()?.ok_or_else(|| A::Error::invalid_length(1, &self))?;
                while access.next_element::<IgnoredAny>()?.is_some() {}
                Ok(Position([x, y]))
            }
        }
        deserializer.deserialize_seq(PositionVisitor)
    }
}
