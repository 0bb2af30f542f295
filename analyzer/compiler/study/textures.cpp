#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/study/study.hpp"

namespace toofast {
namespace {

/// The name tells what the IR does not: whether integers have a sign.
std::optional<Type> texel_of(const llvm::Type& result, llvm::StringRef name) {
  const bool is_vector = result.isStructTy();
  const llvm::Type* lane = is_vector ? result.getStructElementType(0) : &result;
  const unsigned channels = is_vector ? result.getStructNumElements() : 1;
  const bool has_sign = !name.starts_with("u");
  std::optional<Scalar> scalar;
  if (lane->isFloatTy()) scalar = Scalar::F32;
  if (lane->isIntegerTy(8)) scalar = has_sign ? Scalar::I8 : Scalar::U8;
  if (lane->isIntegerTy(16)) scalar = has_sign ? Scalar::I16 : Scalar::U16;
  if (lane->isIntegerTy(32)) scalar = has_sign ? Scalar::I32 : Scalar::U32;
  if (!scalar || channels == 3) return std::nullopt;
  Type texel{.name = name.str(), .size = channels * size_of(*scalar)};
  for (unsigned i = 0; i < channels; ++i) texel.fields.push_back({*scalar, i * size_of(*scalar)});
  return texel;
}

/// Fails unless the call is a plain fetch from a parameter, like all others from that one.
bool bind_fetch(const llvm::CallBase& call, std::vector<Parameter>& parameters) {
  static const llvm::Regex kFetch(R"( (tex1Dfetch|tex2D)<([a-z0-9 ]+)>\(unsigned long long,)");
  const std::string declared = llvm::demangle(call.getCalledOperand()->getName());
  llvm::SmallVector<llvm::StringRef> parts;
  if (!kFetch.match(declared, &parts)) return false;
  const auto* handle = llvm::dyn_cast<llvm::Argument>(call.getArgOperand(0));
  const std::optional<Type> texel = texel_of(*call.getType(), parts[2]);
  if (!handle || !texel) return false;
  Parameter& parameter = parameters.at(handle->getArgNo());
  const unsigned dimensions = parts[1] == "tex2D" ? 2 : 1;
  if (parameter.texture_dimensions != 0)
    return parameter.texture_dimensions == dimensions && same_fields(parameter.type, *texel);
  parameter = {.name = parameter.name,
               .passing = Passing::Constant,
               .type = *texel,
               .texture_dimensions = dimensions};
  return true;
}

}  // namespace

void study_textures(const Program& program, Signature& signature) {
  llvm::LLVMContext context;
  const auto module = inline_kernel(program, signature.symbol, context);
  if (!module) {
    signature.unbound_texture = module.reason();
    return;
  }
  for (const llvm::Instruction& one :
       llvm::instructions((*module)->getFunction(signature.symbol))) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&one);
    if (!call || !is_texture_function(call->getCalledOperand()->getName()) ||
        bind_fetch(*call, signature.parameters) || !signature.unbound_texture.empty()) {
      continue;
    }
    const llvm::StringRef name = call->getCalledOperand()->getName().ltrim("_Z0123456789");
    const Location where = location_of(*call);
    signature.unbound_texture = fmt::format(
        "textures cannot be traced (`{}` at {}:{}), and a device is only given those that are "
        "parameters and that `tex1Dfetch` or `tex2D` reads",
        name.split('I').first.str(), where.file, where.line);
  }
}

}  // namespace toofast
