#pragma once

#include <clang/AST/Type.h>

#include <string>
#include <vector>

#include "model/signature.hpp"

// Clang's types, flattened to their scalars.
namespace toofast {

uint32_t bytes_in(const clang::ASTContext& ast, clang::QualType type);

/// What has no size, as `void`, counts as `uchar`.
Type describe_type(const clang::ASTContext& ast, clang::QualType type);

/// What a pointer or a reference points to; null for any other type.
clang::QualType pointee_of(clang::QualType type);

/// The pointers in a value of CUDA that goes by `name`.
std::vector<MemberPointer> member_pointers(const clang::ASTContext& ast, clang::QualType type,
                                           const std::string& name);

}  // namespace toofast
