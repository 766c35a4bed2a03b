"""Regenerate the sample files: `python -m sample_data.generators`."""

from sample_data.catalog import SAMPLE_DIRECTORY
from sample_data.generators.files import write_samples

if __name__ == "__main__":
    write_samples(SAMPLE_DIRECTORY)
