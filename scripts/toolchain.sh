# shellcheck shell=bash
# Sourced by the scripts: gets the toolchain that DRIFTGATE_TORCH asks for, and puts it in reach.
# Sets $root, $flavour (cpu, cuda or own) and $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
conda_tool=$(type -P micromamba mamba conda | head -n 1 || true)

die() {
  echo "$*" >&2
  exit 2
}

# Prints the prefix of the environment that a file describes, after creating it if need be.
# Environments live in the user's cache, named by their content, so that clones share them.
environment_for() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/driftgate prefix
  prefix=$cache/$(basename "$1" .yml)-$(sha256sum <"$1" | cut -c 1-12)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$cache" || return
    (
      flock 9 || exit
      [[ -e $prefix/.complete ]] && exit
      echo "Installing the packages of ${1##*/} into $prefix" >&2
      rm -rf "$prefix"
      # The override lets the CUDA packages install where there is no driver.
      CONDA_OVERRIDE_CUDA=13.2 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$conda_tool" env create --quiet --prefix "$prefix" --file "$1" >&2 &&
        touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
  fi
  echo "$prefix"
}

# The folder with TorchConfig.cmake, below a libtorch zip, a pip wheel or a conda prefix.
torch_config_in() {
  local folder
  for folder in "$1/share/cmake/Torch" "$1/Torch" "$1/torch/share/cmake/Torch" "$1"; do
    if [[ -e $folder/TorchConfig.cmake ]]; then
      (cd "$folder" && pwd)
      return
    fi
  done
  die "DRIFTGATE_TORCH is '$1': not cpu, not cuda, and no folder with share/cmake/Torch in it."
}

has_gpu() {
  nvidia-smi -L 2>/dev/null | grep -q '^GPU'
}

case ${DRIFTGATE_TORCH:-} in
  "") if has_gpu; then flavour=cuda; else flavour=cpu; fi ;;
  cpu | cuda) flavour=$DRIFTGATE_TORCH ;;
  *) flavour=own ;;
esac
# shellcheck disable=SC2034
build=$root/build${DRIFTGATE_TORCH:+-$flavour}

if [[ $flavour == own ]]; then
  Torch_DIR=$(torch_config_in "$DRIFTGATE_TORCH") || exit
  export Torch_DIR
elif [[ -z $conda_tool ]]; then
  die "Install micromamba, mamba or conda, or set DRIFTGATE_TORCH to the folder of a libtorch."
fi

if [[ -n $conda_tool ]]; then
  case $flavour in
    cpu) prefix=$(environment_for "$root/environment.yml") ;;
    cuda) prefix=$(environment_for "$root/environment-cuda.yml") ;;
    own) prefix=$(environment_for "$root/environment-tools.yml") ;;
  esac || die "The toolchain could not be installed."
  export PATH=$prefix/bin:$PATH
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export CC=$prefix/bin/gcc CXX=$prefix/bin/g++
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  if [[ $flavour == cuda ]]; then
    export CUDACXX=$prefix/bin/nvcc CUDAHOSTCXX=$CXX
    CUDAToolkit_ROOT=$prefix/targets/$(uname -m)-linux
    export CUDAToolkit_ROOT
  fi
fi
if ! has_gpu; then
  # With no GPU to ask, libtorch's CMake files would list architectures that CUDA 13 refuses.
  export TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST:-9.0}
fi
export PATH=$build/bin:$PATH

# Configures and builds, with a preset of CMakePresets.json.
build_with() {
  cmake -S "$root" -B "$build" --preset "$1" --log-level=WARNING -Wno-dev -Wno-deprecated
  cmake --build "$build" --parallel "$(nproc)"
}
