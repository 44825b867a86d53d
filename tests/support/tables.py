from trunnion.formats.table_file import read_sheet


def read_columns(path):
    return {name: column.whole() for name, column in read_sheet(path).numeric.items()}
