/* The native merge operators that RocksDB is given. */
#ifndef BENCH_MERGE_OPERATORS_HH
#define BENCH_MERGE_OPERATORS_HH

extern "C" {
#include "harness/workload.h"
}

#include <rocksdb/merge_operator.h>

/* Folds all of a key's operands in one call, where AssociativeMergeOperator would copy the running
 * total for each of them. */
class SumOperator final : public rocksdb::MergeOperator
{
  public:
    const char *Name() const override
    {
        return "sum";
    }

    bool FullMergeV2(const MergeOperationInput &input, MergeOperationOutput *output) const override
    {
        sum(input.operand_list, output->new_value);
        if (input.existing_value != nullptr) {
            workload_sum(output->new_value.data(), input.existing_value->data(),
                         output->new_value.size());
        }
        return true;
    }

    bool PartialMergeMulti(const rocksdb::Slice & /*key*/,
                           const std::deque<rocksdb::Slice> &operands, std::string *total,
                           rocksdb::Logger * /*logger*/) const override
    {
        sum(operands, *total);
        return true;
    }

  private:
    template <typename Operands> static void sum(const Operands &operands, std::string &total)
    {
        total.assign(operands.front().size(), '\0');
        for (const rocksdb::Slice &operand : operands) {
            workload_sum(total.data(), operand.data(), total.size());
        }
    }
};

/* Items are never merged ahead of a read, which would only copy them once more. */
class ConcatenateOperator final : public rocksdb::MergeOperator
{
  public:
    const char *Name() const override
    {
        return "concatenate";
    }

    bool FullMergeV2(const MergeOperationInput &input, MergeOperationOutput *output) const override
    {
        if (input.existing_value == nullptr && input.operand_list.size() == 1) {
            output->existing_operand = input.operand_list.front();
            return true;
        }
        output->new_value = input.existing_value != nullptr ? input.existing_value->ToString() : "";
        for (const rocksdb::Slice &operand : input.operand_list) {
            output->new_value.append(operand.data(), operand.size());
        }
        return true;
    }
};

#endif
