// argand_convert FROM TO [compressed] [7.3] [follow] [DATATYPE] [KEY=START,COUNT]: loads all arrays, or that range, and
// saves them.

#include <iostream>

#include "argand/argand.h"

int main(int argc, char** argv) try {
  namespace ag = argand;
  if (argc < 3) throw ag::ValueError("needs FROM and TO");
  const std::string to = argv[2];
  ag::LoadOptions loading;
  ag::SaveOptions saving;
  std::string key;
  std::string datatype;
  for (const std::string word : std::span(argv + 3, argv + argc)) {
    if (word == "compressed") {
      saving.compressed = true;
    } else if (word == "7.3") {
      saving.mat_version = word;
    } else if (word == "follow") {
      loading.follow_external_links = true;
    } else if (const std::size_t sign = word.find('='); sign != std::string::npos) {
      key = word.substr(0, sign);
      loading.start = std::stoll(word.substr(sign + 1));
      loading.count = std::stoll(word.substr(word.find(',') + 1));
    } else {
      datatype = word;
    }
  }
  auto arrays = key.empty() ? ag::load_arrays(argv[1], loading)
                            : std::map<std::string, ag::Tensor>{{key, ag::load_array(argv[1], key, loading)}};
  if (arrays.contains("")) arrays = {{"x", arrays[""]}};
  if (to.ends_with(".wav")) {
    ag::save_wav(to, arrays.at("x"), 44'100, datatype);
  } else if (to.find(".sigmf") != std::string::npos || to.ends_with(".png")) {
    ag::save(to, arrays.at("x"));
  } else {
    ag::save_arrays(to, arrays, saving);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
