#!/bin/sh
# Fills corpus/ with the inputs of the text tests. Run it in this folder.
set -e
mkdir -p corpus/glsl corpus/hlsl corpus/preprocessor corpus/dump
for test in $(find ../../tests/text -name '*.test'); do
    name=$(basename "$test" .test)
    input=$(sed -n 's/^--- //p' "$test" | head -n 1)
    text=$(awk '/^--- / { section++; next } section == 1' "$test")
    case $input in
    *.hir | *.typed | *.ssa)
        case $text in options*) options= ;; *) options=options ;; esac
        printf 'nanoshade-ir 1 %s (after "") (file a)\n%s\n%s\n' "${input##*.}" "$options" "$text" >"corpus/dump/$name"
        ;;
    *.hlsl) printf '%s\n' "$text" | tee "corpus/preprocessor/$name" >"corpus/hlsl/$name" ;;
    *) printf '%s\n' "$text" | tee "corpus/preprocessor/$name" >"corpus/glsl/$name" ;;
    esac
done
