"""Rows about farms as points for a map."""

import json

import pandas as pd


def as_geojson(rows: pd.DataFrame) -> str:
    """`lat, lon` place each row, and its other columns are properties. A row with none has no geometry."""
    properties = json.loads(rows.drop(columns=["lat", "lon"]).to_json(orient="records", date_format="iso"))
    points = [
        None if pd.isna(lon) or pd.isna(lat) else {"type": "Point", "coordinates": [lon, lat]}
        for lon, lat in zip(rows["lon"], rows["lat"], strict=True)
    ]
    features = [
        {"type": "Feature", "geometry": point, "properties": own}
        for point, own in zip(points, properties, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)
