// ILDG and SciDAC files: a sequence of LIME records, of which one holds the links and most others XML.
#include <tessera/lattice/files/header.hpp>

#include <pugixml.hpp>

#include <map>
#include <sstream>

namespace tessera::lattice::files {
namespace {

constexpr std::endian order = std::endian::big;
constexpr std::uint32_t magic = 0x456789ab;
constexpr std::size_t length_at = 8, type_at = 16, record_header_bytes = 144;
constexpr std::uint16_t begins_message = 0x8000, ends_message = 0x4000;
constexpr std::size_t most_records = 10'000, most_xml_bytes = 1 << 20;

std::uint64_t padded(std::uint64_t bytes) { return (bytes + 7) / 8 * 8; }

using RecordIndex = std::multimap<std::string, Payload>;

RecordIndex index_records(const io::File& file) {
  RecordIndex records;
  for (std::uint64_t offset = 0; offset < file.size();) {
    if (records.size() == most_records) refuse(file, "it has more than the limit of {} LIME records", most_records);
    const std::string bytes = file.read_text(offset, record_header_bytes);
    if (bytes.size() < record_header_bytes) refuse(file, "truncated within the LIME record at byte {}", offset);
    if (!bytes.starts_with(binary(magic, order))) refuse(file, "damaged: no LIME record starts at byte {}", offset);
    const std::string type(bytes.c_str() + type_at);
    const Payload payload{offset + record_header_bytes, binary_at<std::uint64_t>(bytes, length_at, order)};
    if (payload.room > file.size() - payload.offset)
      refuse(file, "truncated: the LIME record {} should have {} bytes, but {} are left", type, payload.room,
             file.size() - payload.offset);
    records.emplace(type, payload);
    offset = payload.offset + padded(payload.room);
  }
  return records;
}

/// The first record of a type, if there is one.
class XmlRecord {
 public:
  /// A `free_text` record that is too long, or is no XML, counts as missing.
  XmlRecord(const io::File& file, const RecordIndex& records, std::string type, bool free_text = false)
      : file_(file), type_(std::move(type)) {
    if (!records.contains(type_)) return;
    const Payload& payload = records.lower_bound(type_)->second;
    std::string problem = "it is over the limit of 1 MiB";
    if (payload.room <= most_xml_bytes) {
      const std::string text = file.read_text(payload.offset, payload.room);
      const pugi::xml_parse_result result =
          document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
      if (result) return;
      problem = fmt::format("{} at its byte {}", result.description(), result.offset);
    }
    if (!free_text) refuse(file, "cannot read the XML in the record {}: {}", type_, problem);
    document_.reset();
  }

  /// Empty if there is no record.
  std::string_view root() const { return document_.document_element().name(); }
  bool present() const { return !root().empty(); }
  /// Empty if the root has no such child.
  std::string text(const char* name) const { return document_.document_element().child_value(name); }
  template <class T>
  T number(const char* name) const {
    return number_in<T>(file_, fmt::format("{} <{}>", type_, name), text(name));
  }

 private:
  const io::File& file_;
  std::string type_;
  pugi::xml_document document_;
};

void read_ildg_format(const io::File& file, const XmlRecord& xml, Header& header) {
  const std::array groups{Group::u1, Group::su2, Group::su3};
  const auto* const group = std::ranges::find(groups, upper_case(xml.text("field")),
                                              [](Group known) { return upper_case(to_string(known) + "gauge"); });
  if (group == groups.end())
    refuse(file, "the ILDG <field> is '{:.40}'; it must be su3gauge, su2gauge or u1gauge", xml.text("field"));
  header.group = *group;
  header.rows = xml.text("rows").empty() ? colours(*group) : xml.number<int>("rows");
  if (header.rows > colours(*group) || header.rows < std::max(1, colours(*group) - 1))
    refuse(file, "the ILDG <rows> is {}; it must be the number of colours, or one less", header.rows);
  header.precision = xml.number<int>("precision");
  if (header.precision != 32 && header.precision != 64)
    refuse(file, "the ILDG <precision> is {}; it must be 32 or 64", header.precision);
  for (const char* name : {"lx", "ly", "lz", "lt"}) header.extents.push_back(xml.number<int>(name));
}

void read_scidac_format(const io::File& file, const XmlRecord& file_xml, const XmlRecord& record_xml, Header& header) {
  header.format = Format::scidac;
  std::istringstream extents(file_xml.text("dims"));
  for (std::string extent; extents >> extent;) header.extents.push_back(number_in<int>(file, "<dims>", extent));
  const int rows = record_xml.number<int>("colors");
  const std::string precision = upper_case(record_xml.text("precision"));
  header.precision = precision == "F" ? 32 : 64;
  if (rows < 1 || rows > 3 || (precision != "F" && precision != "D") ||
      std::int64_t{record_xml.number<int>("typesize")} * record_xml.number<int>("datacount") !=
          std::int64_t{header.dimensions()} * rows * rows * header.precision / 4)
    refuse(file, "it holds '{:.60}' with {} colours in precision '{:.10}', not links of 1 to 3 colours in F or D",
           record_xml.text("datatype"), rows, precision);
  header.group = static_cast<Group>(rows);
  header.rows = rows;
}

/// Links as in ILDG files, but described only by the caller and by their size.
Header describe_bare_links(const io::File& file, const Payload& data, const LoadOptions& options) {
  if (!options.group || options.extents.empty())
    refuse(file, "it has no header that describes its links; give --group and --lattice");
  check_extents(options.extents);
  Header header{.format = Format::ildg, .group = *options.group, .extents = options.extents, .link_data = data};
  if (2 * data.room == header.link_bytes()) header.precision = 32;
  return header;
}

std::string record_header(const std::string& type, std::uint64_t length, std::uint16_t flags) {
  std::string bytes =
      binary(magic, order) + binary(std::uint16_t{1}, order) + binary(flags, order) + binary(length, order) + type;
  bytes.resize(record_header_bytes);
  return bytes;
}

/// It ends in a NUL, as in QIO's files.
std::string text_record(const std::string& type, std::string text, std::uint16_t flags = 0) {
  const std::string start = record_header(type, text.size() + 1, flags);
  text.resize(padded(text.size() + 1));
  return start + text;
}

std::string xml_record(const std::string& type, const std::string& element, std::uint16_t flags = 0) {
  return text_record(type, R"(<?xml version="1.0" encoding="UTF-8"?>)" + element, flags);
}

}  // namespace

std::optional<Header> read_lime(const io::File& file, std::string_view start, const LoadOptions& options) {
  if (!start.starts_with(binary(magic, order))) return std::nullopt;
  const RecordIndex records = index_records(file);
  if (const auto fields = records.count("ildg-binary-data") + records.count("scidac-binary-data"); fields != 1)
    refuse(file, "it has {} records of ildg-binary-data or scidac-binary-data; it must have one", fields);
  const Payload data =
      records.find(records.contains("ildg-binary-data") ? "ildg-binary-data" : "scidac-binary-data")->second;

  const XmlRecord ildg(file, records, "ildg-format"), file_xml(file, records, "scidac-private-file-xml");
  if (!file_xml.text("volfmt").empty() && file_xml.number<int>("volfmt") != 0)
    refuse(file, "it is one part of a SciDAC volume in several files; join them into a single file first");
  Header header{.format = Format::ildg, .link_data = data};
  if (ildg.present()) {
    read_ildg_format(file, ildg, header);
  } else if (file_xml.present()) {
    read_scidac_format(file, file_xml, XmlRecord(file, records, "scidac-private-record-xml"), header);
  } else {
    header = describe_bare_links(file, data, options);
  }

  if (const XmlRecord sums(file, records, "scidac-checksum"); sums.present()) {
    header.link_data.checksum = Checksum{sums.number<std::uint32_t>("suma"), sums.number<std::uint32_t>("sumb")};
  } else if (file_xml.present()) {
    refuse(file, "truncated: the record scidac-checksum is missing");
  }
  if (const XmlRecord info(file, records, "scidac-record-xml", true); info.root() == "usqcdInfo")
    for (const auto& [name, value] : {std::pair{"plaq", &header.plaquette}, {"linktr", &header.link_trace}})
      if (!info.text(name).empty()) *value = info.number<double>(name);
  return header;
}

std::optional<Header> read_headerless(const io::File& file, std::string_view /*start*/, const LoadOptions& options) {
  if (!options.group || options.extents.empty()) return std::nullopt;
  return describe_bare_links(file, {0, file.size()}, options);
}

// The records and their order are QIO's. Grid insists on a logical file name.
void write_lime(const io::File& file, Header& header) {
  const Extents& extents = header.extents;
  const int rows = header.rows;
  const char precision = header.precision == 32 ? 'F' : 'D';
  std::string dims;
  for (const int extent : extents) dims += fmt::format("{} ", extent);

  std::string bytes =
      xml_record("scidac-private-file-xml",
                 fmt::format("<scidacFile><version>1.1</version><spacetime>{}</spacetime><dims>{}</dims>"
                             "<volfmt>0</volfmt></scidacFile>",
                             extents.size(), dims),
                 begins_message);
  bytes += xml_record("scidac-file-xml", "<title>Gauge configuration written by Tessera</title>", ends_message);
  bytes +=
      xml_record("scidac-private-record-xml",
                 fmt::format("<scidacRecord><version>1.1</version><date>{0} UTC</date><recordtype>0</recordtype>"
                             "<datatype>QDP_{1}{2}_ColorMatrix</datatype><precision>{1}</precision><colors>{2}</colors>"
                             "<spins>1</spins><typesize>{3}</typesize><datacount>{4}</datacount></scidacRecord>",
                             time_stamp(), precision, rows, rows * rows * header.precision / 4, extents.size()),
                 begins_message);
  bytes += xml_record("scidac-record-xml",
                      fmt::format("<usqcdInfo><version>1.0</version><plaq>{:.15f}</plaq><linktr>{:.15f}</linktr>"
                                  "<info>Tessera</info></usqcdInfo>",
                                  header.plaquette.value_or(0), header.link_trace.value_or(0)));
  if (header.format == Format::ildg) {
    bytes += xml_record(
        "ildg-format",
        fmt::format(R"(<ildgFormat xmlns="http://www.lqcd.org/ildg"><version>1.0</version><field>{}gauge</field>)"
                    "<precision>{}</precision><lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>",
                    to_string(header.group), header.precision, extents[0], extents[1], extents[2], extents[3]));
    bytes += text_record("ildg-data-lfn", "lfn://unregistered");
  }
  bytes += record_header(to_string(header.format) + "-binary-data", header.link_bytes(), 0);
  file.write_text(0, bytes);
  header.link_data.offset = bytes.size();

  if (const auto& sums = header.link_data.checksum)
    file.write_text(bytes.size() + header.link_bytes(),
                    xml_record("scidac-checksum",
                               fmt::format("<scidacChecksum><version>1.0</version><suma>{:08x}</suma>"
                                           "<sumb>{:08x}</sumb></scidacChecksum>",
                                           (*sums)[0], (*sums)[1]),
                               ends_message));
}

}  // namespace tessera::lattice::files
