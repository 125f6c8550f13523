"""Our name for each column of each farm file, and the usual headers for it, in order of preference."""

Headers = dict[str, list[str]]


def _headers(**usual: str) -> Headers:
    return {name: [name, *others.split()] for name, others in usual.items()}


_SITE = (
    "farm holding_id holding cph premises_id premises herd_id ppn facility_id facility site_id site "
    "farm_code farm_no farm_number 농장번호 농장코드 농장ID 농장식별번호 농장고유번호 "
    "시설번호 시설코드 시설ID 축산시설번호"
)
_FARM = {
    "farm_id": f"{_SITE} id",
    "farm_name": "name 농장명 농장명(농장주) 시설명 사업장명",
    "address": "farm_address 농장소재지 소재지 농장주소 주소 소재지주소",
}
_CULLED = "cull_start cull_date culled culled_on date_slaughtered slaughter_date cull_end 살처분일 살처분일자"
_CULL_STATUS = "살처분상태 살처분구분"

FARMS = _headers(
    **_FARM,
    lat="latitude 위도",
    lon="longitude long lng 경도",
    x="easting x_coord x좌표 좌표x",
    y="northing y_coord y좌표 좌표y",
    kind="facility_type site_type premises_type holding_type type farm_type "
    "시설유형 시설구분 시설종류 업종 구분",
    is_farm="",
)
CASES = _headers(
    **_FARM,
    date_confirmed="confirmed confirmed_on confirmed_date confirmation_date date_of_confirmation "
    "diagnosis_date 진단일 진단일자 확진일 확진일자 date 발생일자 발생일",
    date_suspected="date_suspicious suspected suspected_on suspected_date suspicion_date "
    "신고일 신고일자 의심신고일 발생일자 발생일",
    date_specimen="specimen_date date_sampled sample_date sampling_date 시료채취일 시료채취일자",
    date_culled=_CULLED,
    cull_status=_CULL_STATUS,
    case_status="status result test_result outcome 판정 검사결과 판정결과",
    disease="가축전염병명 질병명",
)
VISITS = _headers(
    vehicle_id="vehicle vehicle_no vehicle_number plate truck_id truck "
    "차량번호 차량등록번호 축산차량번호 차량ID",
    facility_id=f"farm_id {_SITE} 방문시설번호",
    farm_name=_FARM["farm_name"],
    address=_FARM["address"],
    time="visit_time datetime timestamp visited_at arrival_time arrival "
    "방문일시 출입일시 진입일시 방문시각 방문시간 출입시간",
    date="visit_date 방문일자 방문일 출입일자",
    purpose="visit_purpose vehicle_type 방문목적 출입목적 차량유형 차량용도 차량종류",
)
MOVES = _headers(
    source="source_farm source_id from from_farm from_id origin departure_cph frånppn "
    "출발농장번호 출하농장번호 출발농장",
    destination="dest_farm destination_farm destination_id dest to to_farm to_id dest_cph tillppn "
    "도착농장번호 도착농장",
    date="move_date movement_date departure_date avfärdsdatum t time arrival_date ankomstdatum "
    "이동일자 이동일",
)
STOCKING = _headers(
    **_FARM,
    start="date_start start_date date_stocked stocked from 입식일 입식일자",
    end="date_end end_date date_emptied emptied to 출하일 출하일자",
)
CULLS = _headers(**_FARM, date=f"date_culled {_CULLED}", cull_status=f"status {_CULL_STATUS}")

OUR_NAMES = sorted({*FARMS, *CASES, *VISITS, *MOVES, *STOCKING, *CULLS})
