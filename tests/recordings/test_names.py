from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uavlit.errors import UserError
from uavlit.recordings.hertz import parse_hertz
from uavlit.recordings.names import named_datatype, parse_name


@pytest.mark.parametrize(
    ("name", "rate_hz", "center_hz"),
    [
        ("g001_433.92M_250k.cu8", 250e3, 433.92e6),
        ("g001_433.92M_250k (1).cu8", 250e3, 433.92e6),
        ("g001_433,92M_250K.CU8", 250e3, 433.92e6),
        ("rtlsdr_868.625M_2M4_issue48.cu8", 2.4e6, 868.625e6),
        ("meter_2M4_868M95.cu8", 2.4e6, 868.95e6),
        ("remote_27.145M_250k.cu8", 250e3, 27.145e6),
        ("gfile001_2500k.cu8", 2.5e6, None),
        ("door_315M.cu8", None, 315e6),
        ("hackrf_2.437GHz_20Msps.cs8", 20e6, 2437e6),
        ("hackrf 2437 MHz 20 MSps.cs8", 20e6, 2437e6),
        ("fpv_5.74G_20M.cs8", 20e6, 5.74e9),
        ("fpv_5.8G_20M.cs8", None, None),
        ("gqrx_20240102_030405_433920000_1800000_fc.raw", 1.8e6, 433.92e6),
        ("SDRSharp_20240102_030405Z_433920000Hz_IQ.wav", None, 433.92e6),
        ("SDRSharp_20140102_030405Z_7100kHz_IQ.wav", None, 7.1e6),
        ("baseband_145800000Hz_12-30-05_02-01-2024.wav", None, 145.8e6),
        ("HDSDR_20240102_030405Z_14200kHz_RF.wav", None, 14.2e6),
        ("20240102T030405Z_77500_station_iq.wav", None, 77.5e3),
        ("RTL-SDR-20240102_030405-433_92MHz-2_4MSps-1MHz.complex16s", 2.4e6, 433.92e6),
        ("name-f2.437000e+09-s2.000000e+06-t20240102030405.cfile", 2e6, 2437e6),
        ("g001_433.92m_250k.cu8", 250e3, 433.92e6),
        ("g001_868m_1024k.cu8.gz", 1024e3, 868e6),
        ("remote_433.92m.data", None, 433.92e6),
        ("drone_100m_20Msps.cs8", 20e6, None),
        ("drone_100m_433.92M_250k.cu8", 250e3, 433.92e6),
        ("capture_20M.cs8", None, None),
        ("both_2424MHz_2426MHz.dat", None, None),
        ("key_433_92MHz.cu8", None, None),
        ("wifi_2.4G.cs8", None, None),
        ("tone_8dBm_0MHz_19.5mbps_10m.dat", None, None),
        ("TFA-30-3049-T05K.cu8", None, None),
    ],
)
def test_a_name_gives_what_it_states_and_no_more(name, rate_hz, center_hz):
    hints = parse_name(name)
    assert (hints.sample_rate_hz, hints.center_hz) == (rate_hz, center_hz)


@pytest.mark.parametrize(
    ("name", "datatype"),
    [
        ("gfile001.data", "cu8"),
        ("a_cs16.data", "ci16_le"),
        ("wifi_ci16_be_20Msps.bin", "ci16_be"),
        ("usrp-sc16-2437MHz.dat", "ci16_le"),
        ("a.CF32.raw", "cf32_le"),
        ("a_complex64", "cf32_le"),
        ("iq_uint8.bin", "cu8"),
        ("iq_float32.bin", "cf32_le"),
        ("from_cu8.cf32", "cf32_le"),
        ("audio_int16.bin", None),
        ("cu8_to_cf32.bin", None),
        ("room_c8_rs32_abcs16.bin", None),
    ],
)
def test_a_name_gives_the_datatype_that_it_spells(name, datatype):
    assert getattr(named_datatype(name), "name", None) == datatype


def test_only_times_in_utc_are_taken():
    assert parse_name("HDSDR_20240102_030405Z_14200kHz").start_utc == datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert parse_name("baseband_145800000Hz_12-30-05_02-01-2024").start_utc is None
    assert parse_name("HDSDR_20241399_030405Z_14200kHz").start_utc is None


@pytest.mark.parametrize(
    "text", ["2400000", "2.4e6", "2.4M", "2M4", "2400k", " 2.4 MHz ", "2.4Msps", "2.4MS/s", ".0024G"]
)
def test_spellings_of_a_number_are_exactly_equal(text):
    assert parse_hertz(text) == 2_400_000


@pytest.mark.parametrize("text", ["", "M", "fast", "2,4M", "2.4M4", "nan", "inf", "1 000", "9" * 500])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(UserError, match="is not a number"):
        parse_hertz(text)


PIECES = st.sampled_from(
    [*"0159._-, kKMGmgZT٣²K", "Hz", "Sps", "sps", "gqrx_", "20240102", "030405", "_fc", "e9", "433"]
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, max_size=40).map("".join) | st.text(max_size=255))
def test_any_name_gives_usable_values_or_none(name):
    hints = parse_name(name, known_rate_hz=250e3)
    assert all(value is None or 0 < value <= 1e12 for value in (hints.sample_rate_hz, hints.center_hz))
