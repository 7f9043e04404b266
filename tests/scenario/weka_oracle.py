"""Weka's own ARFF parser, run in the process that holds Java."""

from asel.learners.backends._weka_server import _java


def values(text):
    data = _java("weka.core.Instances")(_java("java.io.StringReader")(text))

    def value(row, column):
        if row.isMissing(column):
            return None
        return (
            float(row.value(column)) if data.attribute(column).isNumeric() else str(row.stringValue(column))
        )

    return [[value(row, column) for column in range(data.numAttributes())] for row in data]
